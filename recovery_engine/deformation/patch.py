"""A grey picture of a face with a weight for each pixel, which is what every method here compares."""

from dataclasses import dataclass

import numpy as np

from recovery_engine.geometry.fields import blur, extend
from recovery_engine.model.colour import LUMA

# Shading is wider than this, as a share of the picture, and features are narrower.
_SHADING = 0.04
# Added to grey levels before their logarithm, and to the local contrast, so that noise is not amplified.
_BLACK, _FLAT = 12.0, 0.04


@dataclass(frozen=True)
class Patch:
    grey: np.ndarray
    """(side, side) float32."""
    weight: np.ndarray
    """1 where the face is seen, and 0 where it is hidden or absent."""


def log_grey(rgb: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """In which light adds and does not multiply. What has no weight is replaced by its surroundings."""
    return extend(np.log(rgb.astype(np.float32) @ LUMA + _BLACK)[..., None], np.minimum(4 * weight, 1))[
        ..., 0
    ]


def evened(grey: np.ndarray) -> np.ndarray:
    """A `log_grey` picture without its shading, and with a contrast of about 1 wherever it has features."""
    detail = grey - blur(grey, _SHADING * len(grey))
    return detail / np.sqrt(blur(detail**2, 2 * _SHADING * len(grey)) + _FLAT**2)


def mean_square(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> float:
    """Of the difference. With nothing to compare it is that of unrelated pictures, not 0."""
    return float((np.vdot(weight, (first - second) ** 2) + 2) / (weight.sum() + 1))
