"""A linear model, and the recovery of its coefficients from weighted measurements."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from recovery_engine.solvers.checks import check_strength, checked_measurements
from recovery_engine.solvers.conjugate_gradients import conjugate_gradients
from recovery_engine.solvers.devices import Array, device_of, in_batches, to_host
from recovery_engine.solvers.lasso import lasso_from_gram
from recovery_engine.solvers.proximal_newton import proximal_newton
from recovery_engine.solvers.ridge import LEAST_RIDGE, ridge_from_gram
from recovery_engine.solvers.spectrum import Spectrum
from recovery_engine.solvers.weighted import WeightedBatch

_ROWS_AT_ONCE = 2048
# Of measurements in one batch. A GPU takes all that fit, up to its limit.
_HOST_ENTRIES, _GPU_ENTRIES = 2**23, 2**28
# Below this many columns, or rows to a column, a face's own Gram matrix is the quicker way.
_FEWEST_COLUMNS, _FEWEST_ROWS_A_COLUMN = 128, 8
# So it is with fewer unknowns than this in the whole batch, as steps then wait for memory.
_FEWEST_UNKNOWNS = 768

_Iteration = Callable[[WeightedBatch, Spectrum, float], tuple[Array, Array]]
_Direct = Callable[[Array, Array, float], np.ndarray]


class Basis:
    """A (d, k) matrix B whose columns span the faces. Below, r = w * (m - B c).

    The work is done on the matrix's device, and an answer comes back on the device of its `m`.
    """

    def __init__(self, matrix: Array) -> None:
        self.device = device_of(matrix)
        matrix = self.device.put(matrix, "float32")
        if matrix.ndim != 2:
            raise ValueError(f"A basis is a (d, k) matrix, not one of shape {matrix.shape}.")
        self.matrix = np.ascontiguousarray(matrix) if self.device.is_host else matrix

    def solve_l2(self, m: Array, w: Array, ridge: float) -> Array:
        """The c that minimises |r|^2 + ridge |c|^2. `m` and `w` are (d,) or (n, d); c is (k,) or (n, k)."""
        check_strength("ridge", ridge)
        return self._solve(m, w, float(ridge), self._ridge_steps, ridge_from_gram)

    def solve_l1(self, m: Array, w: Array, penalty: float) -> Array:
        """The c that minimises |r|^2 / 2 + penalty |c|_1. Shapes are those of `solve_l2`."""
        check_strength("penalty", penalty)
        return self._solve(m, w, float(penalty), proximal_newton, lasso_from_gram)

    def normal_equations(self, m: Array, w: Array) -> tuple[Array, Array]:
        """B' W^2 B and B' W^2 m for one face. An entry of weight 0 is never read, so it may be NaN."""
        origin, device, xp, k = device_of(m), self.device, self.device.xp, self.matrix.shape[1]
        m, w = device.put(m, "float32"), device.put(w, "float32")
        (seen,) = xp.nonzero(w)
        gram, target = device.zeros(k, k, dtype="float64"), device.zeros(k, dtype="float64")
        for start in range(0, seen.shape[0], _ROWS_AT_ONCE):
            rows = seen[start : min(start + _ROWS_AT_ONCE, seen.shape[0])]
            weighted = xp.take(self.matrix, rows, axis=0)
            weighted *= w[rows][:, None]
            gram += weighted.T @ weighted
            target += (w[rows] * m[rows]) @ weighted
        return origin.put(gram), origin.put(target)

    def combine(self, c: Array) -> Array:
        """B c, for (k,) or (n, k) coefficients."""
        return device_of(c).put(self.device.put(c, "float32") @ self.matrix.T)

    @cached_property
    def spectrum(self) -> Spectrum:
        """Made by the first solve that iterates, at about the cost of two direct ones."""
        return Spectrum(self.matrix)

    def _ridge_steps(self, batch: WeightedBatch, spectrum: Spectrum, ridge: float) -> tuple[Array, Array]:
        c, settled = conjugate_gradients(batch, spectrum, ridge)
        # As good as singular, where the steps would not find the shortest answer.
        return c, settled & (ridge > LEAST_RIDGE * batch.scale * self.device.xp.max(spectrum.squared_lengths))

    def _solve(self, m: Array, w: Array, strength: float, iteration: _Iteration, direct: _Direct) -> Array:
        origin, (d, k) = device_of(m), self.matrix.shape
        m, w = origin.put(m), device_of(w).put(w)
        if m.shape != w.shape or m.ndim not in (1, 2) or m.shape[-1] != d:
            raise ValueError(f"m and w must be (d,) or (n, d) with d = {d}, not {m.shape} and {w.shape}.")
        shape = (*m.shape[:-1], k)
        m, w = (array[None, :] if array.ndim == 1 else array for array in (m, w))

        def solve_batch(span: slice) -> Array:
            faces = checked_measurements(*(self.device.put(array[span, :], "float32") for array in (m, w)))
            return origin.put(self._solve_batch(*faces, strength, iteration, direct))

        size = max((_HOST_ENTRIES if self.device.is_host else _GPU_ENTRIES) // max(d, 1), 1)
        solutions = [origin.zeros(0, k), *in_batches(solve_batch, m.shape[0], size)]
        return origin.xp.reshape(origin.xp.concat(solutions), shape)

    def _solve_batch(
        self, m: Array, w: Array, strength: float, iteration: _Iteration, direct: _Direct
    ) -> Array:
        """Iterate where that pays. A face that does not settle so is solved from its own Gram matrix."""
        (d, k), n_faces = self.matrix.shape, m.shape[0]
        c, settled = self.device.zeros(n_faces, k), np.zeros(n_faces, bool)
        is_large = k >= _FEWEST_COLUMNS and d >= _FEWEST_ROWS_A_COLUMN * k and n_faces * k >= _FEWEST_UNKNOWNS
        if strength > 0 and is_large:
            c, settled = iteration(WeightedBatch(self.matrix, m, w), self.spectrum, strength)
        for face in np.flatnonzero(~to_host(settled)).tolist():
            c[face, :] = self.device.put(
                direct(*self.normal_equations(m[face, :], w[face, :]), strength), "float32"
            )
        return c
