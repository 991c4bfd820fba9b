"""A linear model, and the recovery of its coefficients from weighted measurements."""

import numpy as np
from scipy.linalg import lstsq, solve

_ROWS_AT_ONCE = 4096


class Basis:
    """A (d, k) matrix B whose columns span the faces. Below, r = w * (m - B c)."""

    def __init__(self, matrix: np.ndarray) -> None:
        if np.ndim(matrix) != 2:
            raise ValueError(f"A basis is a (d, k) matrix, not one of shape {np.shape(matrix)}.")
        self.matrix = np.ascontiguousarray(matrix, np.float32)

    def solve_l2(self, m: np.ndarray, w: np.ndarray, ridge: float) -> np.ndarray:
        """The c that minimises |r|^2 + ridge |c|^2. `m` and `w` are (d,) or (n, d); c is (k,) or (n, k)."""
        if ridge < 0:
            raise ValueError("The ridge cannot be negative.")
        solutions = [_ridge(*self.normal_equations(*face), ridge) for face in self._faces(m, w)]
        return np.array(solutions, np.float32).reshape(*np.shape(m)[:-1], self.matrix.shape[1])

    def normal_equations(self, m: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """B' W^2 B and B' W^2 m for one face. An entry of weight 0 is never read, so it may be NaN."""
        seen = np.flatnonzero(w)
        gram, target = np.zeros((self.matrix.shape[1],) * 2), np.zeros(self.matrix.shape[1])
        for start in range(0, len(seen), _ROWS_AT_ONCE):
            rows = seen[start : start + _ROWS_AT_ONCE]
            weighted = self.matrix[rows] * w[rows, None]
            gram += weighted.T @ weighted
            target += (w[rows] * m[rows]) @ weighted
        return gram, target

    def _faces(self, m: np.ndarray, w: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        m, w = np.asarray(m, np.float32), np.asarray(w, np.float32)
        if m.shape != w.shape or m.ndim not in (1, 2) or m.shape[-1] != len(self.matrix):
            raise ValueError(
                f"m and w must both be (d,) or (n, d) with d = {len(self.matrix)}, not {m.shape} and {w.shape}."
            )
        if not (np.isfinite(w).all() and np.isfinite(m[w != 0]).all()):
            raise ValueError("Weights, and measurements whose weight is not 0, must be finite.")
        return list(zip(np.atleast_2d(m), np.atleast_2d(w), strict=True))


def _ridge(gram: np.ndarray, target: np.ndarray, ridge: float) -> np.ndarray:
    system = gram + ridge * np.eye(len(gram))
    # A ridge below the rounding error of float32 products leaves the system as good as singular.
    if ridge > 1e-6 * gram.diagonal().max(initial=0):
        return solve(system, target, assume_a="sym")
    return lstsq(system, target, cond=1e-7)[0]
