"""Horn and Schunck's optical flow: least squares on the brightness and on the flow's gradient."""

import numpy as np

from recovery_engine.deformation.flow import coarse_to_fine


def horn_schunck(
    first: np.ndarray,
    second: np.ndarray,
    weight: np.ndarray | None = None,
    smoothness: float = 0.3,
    n_levels: int = 4,
    n_rounds: int = 3,
) -> np.ndarray:
    """The flow between two grey pictures whose contrast is about 1."""
    return coarse_to_fine(first, second, weight, smoothness, [(np.ones_like,) * 2] * n_rounds, n_levels)
