"""l2 recovery from the normal equations."""

import numpy as np

from recovery_engine.solvers.checks import check_strength, checked_gram

LEAST_RIDGE = 1e-6
"""As a share of the Gram matrix's diagonal. Below it a ridge is lost in the rounding of float32 products."""


def ridge_from_gram(gram: np.ndarray, target: np.ndarray, ridge: float) -> np.ndarray:
    """The (k,) c that minimises c'Gc - 2 t'c + ridge |c|^2; of several, the shortest."""
    check_strength("ridge", ridge)
    gram, target = checked_gram(gram, target)
    system = gram + ridge * np.eye(len(gram))
    if ridge > LEAST_RIDGE * gram.diagonal().max(initial=0):
        return np.linalg.solve(system, target)
    return np.linalg.lstsq(system, target, rcond=1e-7)[0]
