"""Black and Anandan's optical flow: robust penalties let the brightness and the flow break at an edge."""

import functools
from enum import StrEnum

import numpy as np

from recovery_engine.deformation.flow import coarse_to_fine

# Errors beyond these count as outliers: in brightness, and in pixels between neighbours' flows.
_BRIGHTNESS_SCALE, _FLOW_SCALE = 0.5, 0.15
# The penalties start so many times wider, where they are all but convex, and narrow round by round.
_WIDEST = 4.0
_LEAST_WEIGHT = 1e-3  # a pixel that is cut off from all its neighbours would drift


class Penalty(StrEnum):
    """Each is scaled to be x^2 near 0, so that one smoothness suits them all."""

    QUADRATIC = "quadratic"
    TRUNCATED_QUADRATIC = "truncated quadratic"
    GEMAN_MCCLURE = "Geman-McClure"
    LORENTZIAN = "Lorentzian"

    def rho(self, x: np.ndarray, scale: float) -> np.ndarray:
        squared = (x / scale) ** 2
        match self:
            case Penalty.QUADRATIC:
                return x**2
            case Penalty.TRUNCATED_QUADRATIC:
                return scale**2 * np.minimum(squared, 1)
            case Penalty.GEMAN_MCCLURE:
                return x**2 / (1 + squared)
            case Penalty.LORENTZIAN:
                return 2 * scale**2 * np.log1p(squared / 2)

    def weight(self, x: np.ndarray, scale: float) -> np.ndarray:
        """The derivative of `rho`, over 2 x."""
        squared = (x / scale) ** 2
        match self:
            case Penalty.QUADRATIC:
                return np.ones_like(x)
            case Penalty.TRUNCATED_QUADRATIC:
                return np.maximum(squared < 1, _LEAST_WEIGHT, dtype=x.dtype)
            case Penalty.GEMAN_MCCLURE:
                return 1 / (1 + squared) ** 2
            case Penalty.LORENTZIAN:
                return 1 / (1 + squared / 2)


def black_anandan(
    first: np.ndarray,
    second: np.ndarray,
    weight: np.ndarray | None = None,
    smoothness: float = 0.3,
    n_levels: int = 4,
    n_rounds: int = 3,
    penalty: Penalty = Penalty.LORENTZIAN,
) -> np.ndarray:
    """The flow between two grey pictures whose contrast is about 1."""
    rounds = [
        (
            functools.partial(penalty.weight, scale=_BRIGHTNESS_SCALE * widening),
            functools.partial(penalty.weight, scale=_FLOW_SCALE * widening),
        )
        for widening in (_WIDEST ** np.linspace(0, 1, n_rounds)[::-1]).tolist()
    ]
    return coarse_to_fine(first, second, weight, smoothness, rounds, n_levels)
