"""A batch of weighted least-squares problems on one basis, whose Gram matrices are never formed."""

from recovery_engine.solvers.devices import Array, device_of, row_dots

# On the host, this many entries of the basis are multiplied both ways before they leave the cache.
_BLOCK_ENTRIES = 2**20
# Where the fit is all but exact, the objective is lost in the rounding of the energy.
_LEAST_OBJECTIVE = 1e-5

TOLERANCE = 3e-7
"""An iteration ends once it expects to lower the objective by less than this share."""


class WeightedBatch:
    """Each face's weights are scaled to a mean square of 1, so the unweighted Gram matrix is near its own."""

    def __init__(self, matrix: Array, m: Array, w: Array) -> None:
        device = device_of(matrix)
        xp, (d, k) = device.xp, matrix.shape
        squared = w * w
        mean = xp.mean(squared, axis=1, keepdims=True)
        self.scale = xp.where(mean > 0, mean, 1.0)
        """(n, 1) what the objective was divided by."""
        squared /= self.scale
        weighted = squared * m
        self.energy = row_dots(weighted, m)
        """(n, 1) |w m|^2."""
        self.target = weighted @ matrix
        """(n, k) B' W^2 m."""
        step = max(_BLOCK_ENTRIES // k, 1) if device.is_host else d
        spans = [slice(start, min(start + step, d)) for start in range(0, d, step)]
        self._blocks = [(matrix[span, :], squared[:, span]) for span in spans if xp.any(squared[:, span] > 0)]
        self._xp = xp

    def gram_times(self, c: Array) -> Array:
        """B' W^2 B c for (n, k) coefficients."""
        total = self._xp.zeros_like(c)
        for block, squared in self._blocks:
            faces = c @ block.T
            faces *= squared
            total += faces @ block
        return total

    def tolerance(self, objective: Array) -> Array:
        return TOLERANCE * self._xp.maximum(objective, _LEAST_OBJECTIVE * self.energy)
