"""A linear model, and the recovery of its coefficients from weighted measurements."""

from collections.abc import Callable

import numpy as np

from recovery_engine.solvers.checks import check_strength, checked_measurements
from recovery_engine.solvers.lasso import lasso_from_gram
from recovery_engine.solvers.ridge import ridge_from_gram

_ROWS_AT_ONCE = 4096

_GramSolver = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


class Basis:
    """A (d, k) matrix B whose columns span the faces. Below, r = w * (m - B c)."""

    def __init__(self, matrix: np.ndarray) -> None:
        if np.ndim(matrix) != 2:
            raise ValueError(f"A basis is a (d, k) matrix, not one of shape {np.shape(matrix)}.")
        self.matrix = np.ascontiguousarray(matrix, np.float32)

    def solve_l2(self, m: np.ndarray, w: np.ndarray, ridge: float) -> np.ndarray:
        """The c that minimises |r|^2 + ridge |c|^2. `m` and `w` are (d,) or (n, d); c is (k,) or (n, k)."""
        check_strength("ridge", ridge)
        return self._solve_each(m, w, ridge_from_gram, ridge)

    def solve_l1(self, m: np.ndarray, w: np.ndarray, penalty: float) -> np.ndarray:
        """The c that minimises |r|^2 / 2 + penalty |c|_1. Shapes are those of `solve_l2`."""
        check_strength("penalty", penalty)
        return self._solve_each(m, w, lasso_from_gram, penalty)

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

    def _solve_each(self, m: np.ndarray, w: np.ndarray, solver: _GramSolver, strength: float) -> np.ndarray:
        m, w = np.asarray(m), np.asarray(w)
        if m.shape != w.shape or m.ndim not in (1, 2) or m.shape[-1] != len(self.matrix):
            raise ValueError(
                f"m and w must be (d,) or (n, d) with d = {len(self.matrix)}, not {m.shape} and {w.shape}."
            )
        faces = zip(*checked_measurements(np.atleast_2d(m), np.atleast_2d(w)), strict=True)
        solutions = [solver(*self.normal_equations(*face), strength) for face in faces]
        return np.array(solutions, np.float32).reshape(*m.shape[:-1], self.matrix.shape[1])
