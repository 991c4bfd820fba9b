"""What the solvers demand of their input."""

import numpy as np


def checked_measurements(
    m: np.ndarray, w: np.ndarray, dtype: type[np.floating] = np.float32
) -> tuple[np.ndarray, np.ndarray]:
    """(n, d) measurements and weights, with 0 in place of whatever has weight 0."""
    m, w = np.asarray(m, dtype), np.asarray(w, dtype)
    if m.shape != w.shape or m.ndim != 2:
        raise ValueError(f"m and w must both be (n, d), not {m.shape} and {w.shape}.")
    m = np.where(w != 0, m, 0)
    if not (np.isfinite(w).all() and np.isfinite(m).all()):
        raise ValueError("Weights, and measurements whose weight is not 0, must be finite.")
    return m, w


def checked_gram(gram: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    gram, target = np.asarray(gram, np.float64), np.asarray(target, np.float64)
    if target.ndim != 1 or gram.shape != (len(target),) * 2:
        raise ValueError(
            f"The Gram matrix is (k, k) and the target (k,), not {gram.shape} and {target.shape}."
        )
    if not (np.isfinite(gram).all() and np.isfinite(target).all()):
        raise ValueError("The Gram matrix and the target must be finite.")
    return gram, target


def check_strength(name: str, strength: float) -> None:
    if not 0 <= strength < np.inf:
        raise ValueError(f"The {name} must be finite and cannot be negative.")
