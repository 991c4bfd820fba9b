"""A grey picture of a face with a weight for each pixel, which is what every method here compares."""

from dataclasses import dataclass

import numpy as np

from recovery_engine.geometry.fields import resize


@dataclass(frozen=True)
class Patch:
    grey: np.ndarray
    """(side, side) float32."""
    weight: np.ndarray
    """1 where the face is seen, and 0 where it is hidden or absent."""

    def halved(self) -> "Patch":
        side = len(self.grey) // 2
        return Patch(resize(self.grey, side, side), resize(self.weight, side, side))


def mean_square(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> float:
    """Of the difference. With nothing to compare it is that of unrelated pictures, not 0."""
    return float((np.vdot(weight, (first - second) ** 2) + 2) / (weight.sum() + 1))
