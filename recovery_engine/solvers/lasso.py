"""l1 recovery from the normal equations, by an active-set method.

Once the non-zeros and their signs are known the problem is a linear system, so the answer is exact,
and correlated atoms do not slow the search as they slow coordinate descent.
"""

import warnings

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from recovery_engine.solvers.checks import check_strength, checked_gram
from recovery_engine.solvers.ridge import ridge_from_gram

# A slope below this share of the largest target is the rounding error of float32 products.
_SLOPE_TOLERANCE = 2e-7
# Each round admits this many atoms, plus a share of those in use. More are mostly dropped again.
_FEWEST_ENTRANTS = 16
_ENTRANT_SHARE = 0.3
_TRIAL_STEPS = 0.5 ** np.arange(6)
_DAMPINGS = 10.0 ** np.arange(-10, -2)


def lasso_from_gram(gram: np.ndarray, target: np.ndarray, penalty: float) -> np.ndarray:
    """The (k,) c that minimises c'Gc / 2 - t'c + penalty |c|_1. G may be singular."""
    check_strength("penalty", penalty)
    gram, target = checked_gram(gram, target)
    tolerance = _SLOPE_TOLERANCE * np.abs(target).max(initial=0)
    if penalty <= tolerance:
        return ridge_from_gram(gram, target, 0)
    c = np.zeros_like(target)
    for _ in range(100 + 10 * len(c)):
        pull = target - gram @ c
        excess = np.where(c == 0, np.abs(pull) - penalty, 0)
        if max(excess.max(), np.abs(pull - penalty * np.sign(c))[c != 0].max(initial=0)) <= tolerance:
            return c
        entrants = np.argsort(-excess)[: _FEWEST_ENTRANTS + int(_ENTRANT_SHARE * np.count_nonzero(c))]
        active = np.union1d(np.flatnonzero(c), entrants[excess[entrants] > tolerance])
        signs = np.sign(np.where(c == 0, pull, c))[active]
        c[active] = _descend(gram[active][:, active], pull[active] - penalty * signs, c[active], signs)
    warnings.warn("The l1 solver stopped short of the minimum.", RuntimeWarning, stacklevel=2)
    return c


def _descend(gram: np.ndarray, downhill: np.ndarray, start: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Newton steps within the orthant of `signs`. An atom that reaches 0 stays there."""
    c, free = start.copy(), np.arange(len(start))
    while len(free):
        step = _newton_step(gram, downhill)
        crossing = (c[free] + step) * signs[free] < 0
        if not crossing.any():
            c[free] += step
            break
        dropped = crossing & (c[free] == 0)
        if not dropped.any():
            moved = _best_before_crossing(gram, downhill, c[free], step, signs[free])
            downhill = downhill - gram @ (moved - c[free])
            c[free], dropped = moved, moved == 0
        free, gram, downhill = free[~dropped], gram[~dropped][:, ~dropped], downhill[~dropped]
    return c


def _best_before_crossing(
    gram: np.ndarray, downhill: np.ndarray, c: np.ndarray, step: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """Stopping at the first zero always descends; a longer step, clipped, may drop many atoms at once."""
    reach = np.divide(-c, step, out=np.full_like(c, np.inf), where=step * signs < 0)
    lengths = np.append(_TRIAL_STEPS[reach.min() < _TRIAL_STEPS], reach.min())[:, None]
    moves = np.where(lengths >= reach, -c, lengths * step)
    return c + moves[np.argmin(((moves @ gram / 2 - downhill) * moves).sum(1))]


def _newton_step(gram: np.ndarray, downhill: np.ndarray) -> np.ndarray:
    """Dependent atoms need damping. It shortens the step, and so does not move the minimum."""
    for damping in _DAMPINGS:
        damped = gram.copy()
        np.fill_diagonal(damped, gram.diagonal() * (1 + damping))
        try:
            factor = cho_factor(damped.T, lower=True, overwrite_a=True, check_finite=False)
        except LinAlgError:
            continue
        return cho_solve(factor, downhill, check_finite=False)
    raise ValueError("The Gram matrix must be positive semi-definite, and the target in its range.")
