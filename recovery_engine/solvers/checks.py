"""What the solvers demand of their input."""

import numpy as np

from recovery_engine.solvers.devices import Array, device_of, to_host


def checked_measurements(m: Array, w: Array, dtype: str = "float32") -> tuple[Array, Array]:
    """(n, d) measurements and weights on the device of `m`, with 0 in place of whatever has weight 0."""
    device = device_of(m)
    xp, m, w = device.xp, device.put(m, dtype), device.put(w, dtype)
    if m.shape != w.shape or m.ndim != 2:
        raise ValueError(f"m and w must both be (n, d), not {m.shape} and {w.shape}.")
    m = xp.where(w != 0, m, 0.0)
    if not xp.all(xp.isfinite(w) & xp.isfinite(m)):
        raise ValueError("Weights, and measurements whose weight is not 0, must be finite.")
    return m, w


def checked_gram(gram: Array, target: Array) -> tuple[np.ndarray, np.ndarray]:
    """On the host: what is left to do is small, and branches at every step."""
    gram, target = (np.asarray(to_host(array), np.float64) for array in (gram, target))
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
