"""Martinez's distance: the pixels that move most between two faces count least."""

import numpy as np

from recovery_engine.deformation.distance import face_flow
from recovery_engine.deformation.patch import Patch, mean_square


def flow_weights(first: Patch, second: Patch) -> np.ndarray:
    """The longest flow less each pixel's own, scaled to run from 0 to 1."""
    seen = first.weight * second.weight
    lengths = np.linalg.norm(face_flow(first, second), axis=2)
    return seen * (1 - lengths / max(lengths.max(initial=0, where=seen > 0), 1e-3))


def flow_weighted_distance(first: Patch, second: Patch) -> float:
    """Of the faces as they are: the flow only weighs."""
    return mean_square(first.grey, second.grey, flow_weights(first, second) ** 2)
