"""The augmented Lagrangian method for l1 recovery: slow and plain, the reference for `lasso`."""

import numpy as np

from recovery_engine.solvers.checks import checked_measurements

_MOST_UPDATES = 5000
_INNER_STEPS = 50
_TOLERANCE = 1e-9


def augmented_lagrangian_l1(matrix: np.ndarray, m: np.ndarray, w: np.ndarray, penalty: float) -> np.ndarray:
    """The (k,) c that minimises |w * (m - B c)|^2 / 2 + penalty |c|_1, for a (d, k) B and one (d,) face.

    With A = w B and y = w m, it minimises |c|_1 + |e|^2 / (2 penalty) subject to A c + e = y.
    At penalty 0 that is basis pursuit: the exact fit of least |c|_1, where there is an exact fit.
    """
    (m,), (w,) = checked_measurements(m[None], w[None], "float64")
    sensing, y = w[:, None] * matrix, w * m
    c, multipliers = np.zeros(matrix.shape[1]), np.zeros_like(y)
    if not (y @ sensing).any():
        return c
    stiffness = 10 / np.abs(y @ sensing).max()
    # The best e has a closed form, and putting it in only softens the constraint.
    softened = stiffness / (1 + stiffness * penalty)
    gram = sensing.T @ sensing
    curvature = np.linalg.eigvalsh(gram)[-1]
    for _ in range(_MOST_UPDATES):
        shifted = y + multipliers / stiffness
        previous, c = (
            c,
            _fista(gram / curvature, shifted @ sensing / curvature, 1 / (softened * curvature), c),
        )
        updated = softened * (shifted - sensing @ c)
        if _is_near(c, previous) and _is_near(updated, multipliers):
            break
        multipliers = updated
    return c


def _fista(gram: np.ndarray, target: np.ndarray, threshold: float, c: np.ndarray) -> np.ndarray:
    """Accelerated shrinkage from `c`, for a Gram matrix of norm 1."""
    ahead = c
    for step in range(_INNER_STEPS):
        moved = ahead + target - gram @ ahead
        previous, c = c, moved - moved.clip(-threshold, threshold)
        ahead = c + step / (step + 3) * (c - previous)
    return c


def _is_near(new: np.ndarray, old: np.ndarray) -> bool:
    return bool(np.linalg.norm(new - old) <= _TOLERANCE * np.linalg.norm(new))
