"""Weighted problems to time the solvers on."""

from dataclasses import dataclass

import numpy as np

THESIS_SIZE = 70_772, 1_000
"""Entries and columns: position and colour at 17,693 vertices, and the thesis's dictionary."""

_SHARED_DIRECTIONS, _DECAY, _OWN_PART = 300, 0.7, 0.3
_ATOMS_A_FACE, _NOISE, _MISSING = 60, 0.003, 0.3
_RIDGE, _PENALTY_SHARE = 1e-3, 0.01


@dataclass(frozen=True)
class Problem:
    name: str
    matrix: np.ndarray
    """(d, k)"""
    m: np.ndarray
    w: np.ndarray
    """(n, d), as is `m`."""
    ridge: float
    penalty: float

    def l2_objective(self, c: np.ndarray, face: int = 0) -> float:
        return self._misfit(c, face) + self.ridge * float(np.square(c, dtype=float).sum())

    def l1_objective(self, c: np.ndarray, face: int = 0) -> float:
        return self._misfit(c, face) / 2 + self.penalty * float(np.abs(c, dtype=float).sum())

    def _misfit(self, c: np.ndarray, face: int) -> float:
        residual = self.w[face] * (self.m[face] - self.matrix @ c.astype(np.float32))
        return float(np.square(residual, dtype=float).sum())


def synthetic(n_faces: int, size: tuple[int, int] = THESIS_SIZE) -> Problem:
    """Unit atoms that are alike, as a face dictionary's are; sparse faces with scattered gaps and weights."""
    rng, (d, k) = np.random.default_rng(0), size

    def normal(*shape: int) -> np.ndarray:
        return rng.standard_normal(shape, np.float32)

    strengths = np.arange(1, _SHARED_DIRECTIONS + 1, dtype=np.float32)[:, None] ** -_DECAY
    matrix = normal(d, _SHARED_DIRECTIONS) @ (strengths * normal(_SHARED_DIRECTIONS, k))
    matrix += _OWN_PART * normal(d, k)
    matrix /= np.linalg.norm(matrix, axis=0)
    codes = normal(n_faces, k) * (rng.random((n_faces, k)).argsort(1) < _ATOMS_A_FACE)
    m = codes @ matrix.T + _NOISE * normal(n_faces, d)
    w = rng.random((n_faces, d), np.float32) * (rng.random((n_faces, d), np.float32) >= _MISSING)
    greatest_pull = float(np.abs((w[0] ** 2 * m[0]) @ matrix).max())
    return Problem(f"{d} x {k}", matrix, m, w, _RIDGE, _PENALTY_SHARE * greatest_pull)
