"""The small U-Net that frweb trains itself, for jobs on an aligned crop of the face."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# Channels in, channels out and stride of each 3 x 3 convolution, in the order that `forward` uses them.
# One more follows, which gives as many channels as the job needs.
LAYERS = (
    (5, 16, 2), (16, 32, 2), (32, 32, 1), (32, 48, 2), (48, 48, 1), (48, 64, 2), (64, 64, 1), (64, 64, 1),
    (64, 48, 1), (48, 32, 1), (32, 16, 1),
)  # fmt: skip


def network_input(crop: np.ndarray) -> np.ndarray:
    """(5, side, side): colour, freed of exposure, and each pixel's place on the face."""
    pixels = crop.astype(np.float32).transpose(2, 0, 1)
    places = np.indices(crop.shape[:2], np.float32) * (2 / len(crop)) - 1
    return np.concatenate([(pixels - pixels.mean()) / (pixels.std() + 10), places])


def forward(pixels: Any, convolve: Callable[[int, Any], Any], double: Callable[[Any], Any]) -> Any:  # noqa: ANN401
    """At half the input's size. Training passes PyTorch's operations, and `UNet` NumPy's."""

    def layer(index: int, values: Any) -> Any:  # noqa: ANN401
        return convolve(index, values).clip(0)

    half = layer(0, pixels)
    quarter = layer(2, layer(1, half))
    eighth = layer(4, layer(3, quarter))
    coarse = layer(6, layer(5, eighth))
    coarse = coarse + layer(7, coarse + coarse.mean((-2, -1))[..., None, None])
    eighth = eighth + double(layer(8, coarse))
    quarter = quarter + double(layer(9, eighth))
    return convolve(11, half + double(layer(10, quarter)))


@dataclass(frozen=True)
class UNet:
    weights_file: Path

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        """(channels, side / 2, side / 2) for a (side, side, 3) crop whose side is a multiple of 16."""
        return forward(network_input(crop), self._convolve, lambda values: values.repeat(2, 1).repeat(2, 2))

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.weights_file.read_bytes()).hexdigest()

    def _convolve(self, index: int, values: np.ndarray) -> np.ndarray:
        stride, kernel = LAYERS[index][2] if index < len(LAYERS) else 1, self._weights[f"kernel{index}"]
        patches = sliding_window_view(np.pad(values, ((0, 0), (1, 1), (1, 1))), (3, 3), axis=(1, 2))
        sums = np.tensordot(kernel, patches[:, ::stride, ::stride], ([1, 2, 3], [0, 3, 4]))
        return sums + self._weights[f"bias{index}"][:, None, None]

    @cached_property
    def _weights(self) -> dict[str, np.ndarray]:
        with np.load(self.weights_file) as file:
            return {name: file[name].astype(np.float32) for name in file}
