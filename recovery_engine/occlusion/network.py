"""The small U-Net that marks hidden pixels in a crop of the face. `training.occlusion` learns its weights."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WEIGHTS_FILE = Path(__file__).with_name("network.npz")
SIDE = 96
MARGIN = 1.25
"""The crop's side, as a multiple of the landmarks' box."""

# Channels in, channels out and stride of each 3 x 3 convolution, in the order that `forward` uses them.
LAYERS = (
    (5, 16, 2), (16, 32, 2), (32, 32, 1), (32, 48, 2), (48, 48, 1), (48, 64, 2), (64, 64, 1), (64, 64, 1),
    (64, 48, 1), (48, 32, 1), (32, 16, 1), (16, 1, 1),
)  # fmt: skip


def network_input(crop: np.ndarray) -> np.ndarray:
    """(5, SIDE, SIDE): colour, freed of exposure, and each pixel's place on the face."""
    pixels = crop.astype(np.float32).transpose(2, 0, 1)
    places = np.indices((SIDE, SIDE), np.float32) * (2 / SIDE) - 1
    return np.concatenate([(pixels - pixels.mean()) / (pixels.std() + 10), places])


def forward(pixels: Any, convolve: Callable[[int, Any], Any], double: Callable[[Any], Any]) -> Any:  # noqa: ANN401
    """Logits at half the input's size. Training passes PyTorch's operations, and recovery NumPy's."""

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


def hidden_logits(crop: np.ndarray) -> np.ndarray:
    """(SIDE / 2, SIDE / 2) for a (SIDE, SIDE, 3) crop: the mean for the crop and its mirror image."""
    plain, mirrored = (
        forward(network_input(view), _convolve, lambda values: values.repeat(2, 1).repeat(2, 2))[0]
        for view in (crop, crop[:, ::-1])
    )
    return (plain + mirrored[:, ::-1]) / 2


@functools.cache
def weights_sha256() -> str:
    return hashlib.sha256(WEIGHTS_FILE.read_bytes()).hexdigest()


def _convolve(index: int, values: np.ndarray) -> np.ndarray:
    stride, weights = LAYERS[index][2], _weights()
    patches = sliding_window_view(np.pad(values, ((0, 0), (1, 1), (1, 1))), (3, 3), axis=(1, 2))
    sums = np.tensordot(weights[f"kernel{index}"], patches[:, ::stride, ::stride], ([1, 2, 3], [0, 3, 4]))
    return sums + weights[f"bias{index}"][:, None, None]


@functools.cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS_FILE) as file:
        return {name: file[name].astype(np.float32) for name in file}
