"""The deformation distance: what differs after warping, plus a norm of the warp, with a learnt weighting."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recovery_engine.deformation.black_anandan import black_anandan
from recovery_engine.deformation.flow import warped
from recovery_engine.deformation.patch import Patch, mean_square

_SMOOTHNESS = 2.0  # the best of 0.1, 0.3 and 2 on the training people


def face_flow(first: Patch, second: Patch, find: Callable[..., np.ndarray] = black_anandan) -> np.ndarray:
    return find(first.grey, second.grey, first.weight * second.weight, _SMOOTHNESS)


def residual(first: Patch, second: Patch, flow: np.ndarray) -> float:
    return mean_square(first.grey, warped(second.grey, flow), first.weight * warped(second.weight, flow))


def terms(first: Patch, second: Patch) -> np.ndarray:
    """The residual's root mean square, and the warp's mean length and mean gradient."""
    seen = first.weight * second.weight
    flow = face_flow(first, second)
    sizes = (flow**2).sum(2), (np.array(np.gradient(flow, axis=(0, 1))) ** 2).sum((0, 3))
    norms = (np.vdot(seen, np.sqrt(size)) / max(seen.sum(), 1) for size in sizes)
    return np.array([np.sqrt(residual(first, second, flow)), *norms])


@dataclass(frozen=True)
class Weighting:
    weights: np.ndarray
    """Of the `terms`. The first is 1."""

    def distance(self, first: Patch, second: Patch) -> float:
        return float(self.weights @ terms(first, second))


def learn_weighting(measured: np.ndarray, is_same: np.ndarray) -> Weighting:
    """From (pairs, terms): the sum that best tells one person from two."""
    spread = measured.std(0)
    from sklearn.linear_model import LogisticRegression  # slow to import

    fitted = LogisticRegression(class_weight="balanced").fit((measured - measured.mean(0)) / spread, is_same)
    weights = fitted.coef_[0] / spread
    return Weighting((weights / weights[0]).astype(np.float32))
