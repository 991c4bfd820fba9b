"""l1 recovery of a batch by proximal Newton steps, with the unweighted Gram matrix for the curvature.

A step reads the basis once, for the true gradient. Its direction comes from a lasso in k unknowns,
which ADMM solves for all faces at once.
"""

from recovery_engine.solvers.devices import Array, device_of, ratio, row_dots
from recovery_engine.solvers.spectrum import STIFFNESS, Spectrum
from recovery_engine.solvers.weighted import WeightedBatch

_MOST_STEPS = 15
# With scattered weights the promised gain falls a hundredfold a step. At this rate the guide is no help.
_SLOW = 0.2
_ADMM_STEPS, _MOST_ADMM_ROUNDS = 10, 40
_RELAXATION = 1.7
# ADMM stops once a round moves it by less than this share of the way that it has come.
_ADMM_PROGRESS = 0.01


def proximal_newton(batch: WeightedBatch, spectrum: Spectrum, penalty: float) -> tuple[Array, Array]:
    """The (n, k) coefficients, and (n, 1) whether each has settled."""
    xp, penalties = device_of(batch.target).xp, penalty / batch.scale
    c, pull = xp.zeros_like(batch.target), batch.target
    objective, previous = batch.energy / 2, xp.full_like(penalties, xp.inf)
    settled = slow = penalties < 0
    for _ in range(_MOST_STEPS):
        aim, exact = _guided_lasso(spectrum, c, pull, penalties, batch.tolerance(objective))
        move = aim - c
        promise = xp.sum(pull * move - penalties * (xp.abs(aim) - xp.abs(c)), axis=1, keepdims=True)
        arrived = exact & ~settled & (promise <= batch.tolerance(objective))
        c, settled = xp.where(arrived, aim, c), settled | arrived
        slow, previous = slow | (promise > _SLOW * previous), promise
        if xp.all(settled | slow):
            break
        product = batch.gram_times(move)
        curvature = row_dots(move, product)
        # The whole step keeps the zeros exact, so it is taken wherever it gains most of what it might.
        step = xp.where(curvature < 1.3 * promise, 1.0, ratio(xp.maximum(promise, 0.0), curvature))
        step = xp.where(settled, 0.0, step)
        c, pull = c + step * move, pull - step * product
        objective = objective - step * promise + step * step * curvature / 2
    return c, settled


def _guided_lasso(
    spectrum: Spectrum, start: Array, pull: Array, penalties: Array, tolerance: Array
) -> tuple[Array, Array]:
    """The c that minimises (c - start)' B'B (c - start) / 2 - pull' c + penalty |c|_1, and if it was met."""
    xp = device_of(start).xp
    stiffness = STIFFNESS * spectrum.squared_lengths
    limit = penalties / stiffness
    # The unknown is the move, whose rounding error shrinks with it.
    move, multiplier = xp.zeros_like(start), xp.clip(pull / stiffness, -limit, limit)
    for _ in range(_MOST_ADMM_ROUNDS):
        before = move
        for _ in range(_ADMM_STEPS):
            free = (pull + stiffness * (move - multiplier)) @ spectrum.stiffened_inverse
            shifted = _RELAXATION * free + (1 - _RELAXATION) * move + multiplier
            multiplier = xp.clip(start + shifted, -limit, limit)
            move = xp.where(xp.abs(start + shifted) > limit, shifted - multiplier, -start)
        unsettled = xp.abs(move - before) + xp.abs(free - move)
        last, whole = (row_dots(each * stiffness, each) for each in (unsettled, move))
        exact = last <= xp.maximum(_ADMM_PROGRESS**2 * whole, 0.01 * tolerance)
        if xp.all(exact):
            break
    return start + move, exact
