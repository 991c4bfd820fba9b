"""The unweighted Gram matrix of a basis, taken apart once, as the guide of every weighted solve."""

from functools import cached_property

from recovery_engine.solvers.devices import Array, device_of, ratio

# ADMM's penalty, for atoms of length 1. Chosen by the number of steps on the benchmark's problems.
STIFFNESS = 0.5


class Spectrum:
    def __init__(self, matrix: Array) -> None:
        self._device = device_of(matrix)
        self.gram = matrix.T @ matrix
        """(k, k) B' B."""

    @cached_property
    def squared_lengths(self) -> Array:
        """(k,) of the columns. An empty one counts as the longest."""
        xp = self._device.xp
        lengths = xp.sum(self.gram * self._identity, axis=0)
        return xp.where(lengths > 0, lengths, xp.max(lengths))

    def solve(self, target: Array, ridge: Array) -> Array:
        """(B' B + ridge)^-1 target, for (n, k) targets with (n, 1) ridges."""
        values, vectors = self._eigen
        return ratio(target @ vectors, values + ridge) @ vectors.T

    @cached_property
    def stiffened_inverse(self) -> Array:
        """(k, k) the inverse of B' B with STIFFNESS times its diagonal added."""
        xp = self._device.xp
        stiffened = self.gram + STIFFNESS * self.squared_lengths * self._identity
        return xp.astype(xp.linalg.inv(xp.astype(stiffened, xp.float64)), xp.float32)

    @cached_property
    def _eigen(self) -> tuple[Array, Array]:
        xp = self._device.xp
        values, vectors = xp.linalg.eigh(xp.astype(self.gram, xp.float64))
        return xp.astype(xp.maximum(values, 0.0), xp.float32), xp.astype(vectors, xp.float32)

    @property
    def _identity(self) -> Array:
        return self._device.eye(self.gram.shape[0])
