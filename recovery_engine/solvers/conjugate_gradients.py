"""l2 recovery of a batch by conjugate gradients, preconditioned by the unweighted problem."""

from recovery_engine.solvers.devices import Array, device_of, ratio, row_dots
from recovery_engine.solvers.spectrum import Spectrum
from recovery_engine.solvers.weighted import WeightedBatch

# Scattered weights take about 5 steps, and a face under a scarf 20.
_MOST_STEPS = 60


def conjugate_gradients(batch: WeightedBatch, spectrum: Spectrum, ridge: float) -> tuple[Array, Array]:
    """The (n, k) coefficients, and (n, 1) whether each has settled."""
    xp, ridges = device_of(batch.target).xp, ridge / batch.scale
    c, residual, objective = xp.zeros_like(batch.target), batch.target, batch.energy
    search = spectrum.solve(residual, ridges)
    promise = row_dots(residual, search)
    settled = promise <= 0
    for _ in range(_MOST_STEPS):
        if xp.all(settled):
            break
        product = batch.gram_times(search) + ridges * search
        step = xp.where(settled, 0.0, ratio(promise, row_dots(search, product)))
        c, residual, objective = c + step * search, residual - step * product, objective - step * promise
        guided = spectrum.solve(residual, ridges)
        previous, promise = promise, row_dots(residual, guided)
        search = guided + ratio(promise, previous) * search
        # A long step shows that the guide overstates the curvature, and so understates what is left.
        settled = settled | (promise * xp.maximum(step, 1.0) <= batch.tolerance(objective))
    return c, settled
