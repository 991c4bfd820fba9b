"""Dynamic link matching: a grid of jets from one face is laid on another, and annealed into place."""

import functools

import numba
import numpy as np

from recovery_engine.deformation.gabor import jets

NODE_STEP = 7
# A squared pixel of distortion on one link, against a node's cosine.
_STIFFNESS = 0.002
_SWEEPS, _HOT, _COLD = 120, 0.02, 0.0003


def unit_jets(grey: np.ndarray) -> np.ndarray:
    magnitudes = jets(grey)
    return magnitudes / np.maximum(np.linalg.norm(magnitudes, axis=2, keepdims=True), 1e-9)


def at_nodes(picture: np.ndarray) -> np.ndarray:
    return picture[NODE_STEP:-2:NODE_STEP, NODE_STEP:-2:NODE_STEP]


def link(graph: np.ndarray, weight: np.ndarray, field: np.ndarray) -> tuple[float, np.ndarray]:
    """The cost for a node, and each node's (rows, columns, 2) shift in pixels, x then y.

    `graph` is `at_nodes` of one face's `unit_jets`, `weight` is the nodes', and `field` all the other's.
    """
    likeness = (graph * weight[..., None]).reshape(weight.size, -1) @ field.reshape(-1, field.shape[2]).T
    shifts = np.zeros((*weight.shape, 2), np.int64)
    _anneal(likeness.reshape(*weight.shape, *field.shape[:2]), shifts, *_dice(weight.shape), _STIFFNESS)
    rows, columns = (np.indices(weight.shape) + 1) * NODE_STEP + shifts.T[::-1].swapaxes(1, 2)
    distortion = sum((np.diff(shifts, axis=axis) ** 2).sum() for axis in (0, 1))
    cost = _STIFFNESS * distortion - np.vdot(graph * weight[..., None], field[rows, columns])
    return float(cost / max(weight.sum(), 1)), shifts


@functools.cache
def _dice(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each move, and the rise in cost that it may bring. They are always the same, so a score repeats."""
    rng = np.random.default_rng(0)
    heat = np.geomspace(_HOT, _COLD, _SWEEPS)[:, None, None]
    return rng.integers(-1, 2, (_SWEEPS, *shape, 2)), heat * rng.exponential(size=(_SWEEPS, *shape))


@numba.njit(cache=True, nogil=True)
def _anneal(
    likeness: np.ndarray, shifts: np.ndarray, moves: np.ndarray, allowance: np.ndarray, stiffness: float
) -> None:
    n_rows, n_columns, height, width = likeness.shape
    for sweep in range(len(moves)):
        for row in range(n_rows):
            for column in range(n_columns):
                u, v = shifts[row, column, 0], shifts[row, column, 1]
                du, dv = moves[sweep, row, column, 0], moves[sweep, row, column, 1]
                x, y = (column + 1) * NODE_STEP + u, (row + 1) * NODE_STEP + v
                if not (0 <= x + du < width and 0 <= y + dv < height):
                    continue
                rise = likeness[row, column, y, x] - likeness[row, column, y + dv, x + du]
                for i, j in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                    if 0 <= i < n_rows and 0 <= j < n_columns:
                        apart_u, apart_v = u - shifts[i, j, 0], v - shifts[i, j, 1]
                        rise += stiffness * (du * (2 * apart_u + du) + dv * (2 * apart_v + dv))
                if rise < allowance[sweep, row, column]:
                    shifts[row, column, 0], shifts[row, column, 1] = u + du, v + dv
