"""Damped variable projection: takes a subspace to a minimum of the weighted low-rank error.

The coefficients are eliminated in closed form, and Levenberg-Marquardt moves the subspace alone.
A step solves a system of k d unknowns, which suits small matrices and not faces.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from recovery_engine.solvers.checks import checked_measurements

# Defines the coefficients of a row with fewer than k entries, and is too small to move the others.
_LEAST_RIDGE = 1e-12
# Without a ridge the search strays into valleys where unseen entries grow without bound. So it is
# first run roughly with each of these.
_GUIDING_RIDGES = (1e-3, 1e-4, 1e-5, 1e-6)
# Dampings are relative to the mean curvature. The first equals the ridge, so later stages start boldly.
_LEAST_DAMPING, _MOST_DAMPING = 1e-14, 1e4
_ROUGH_GAIN, _FINAL_GAIN = 1e-3, 1e-6
_MOST_STEPS = 100


@dataclass(frozen=True)
class _Projection:
    directions: np.ndarray
    """(k, d) orthonormal rows."""
    frames: np.ndarray
    """(n, k, d): for each row of the data, an orthonormal frame of the weighted directions."""
    coefficients: np.ndarray
    """(n, k)."""
    residual: np.ndarray
    """(n, d), weighted."""
    error: float
    """The squared residual, plus the ridge's penalty on the coefficients."""


def weighted_rms(directions: np.ndarray, m: np.ndarray, w: np.ndarray) -> float:
    """The weighted RMS error of the best fit of (k, d) directions to each row of the (n, d) data."""
    m, w = _checked(directions, m, w)
    return float(np.sqrt((_project(directions, m, w, _LEAST_RIDGE).residual ** 2).sum() / (w**2).sum()))


def polish(directions: np.ndarray, m: np.ndarray, w: np.ndarray) -> np.ndarray:
    """(k, d) orthonormal rows that fit the (n, d) data at least as well as `directions` do."""
    m, w = _checked(directions, m, w)
    guided = directions
    for ridge in _GUIDING_RIDGES:
        guided = _descend(guided, m, w, ridge, _ROUGH_GAIN)
    start = min(guided, directions, key=lambda rows: _project(rows, m, w, _LEAST_RIDGE).error)
    return _descend(start, m, w, _LEAST_RIDGE, _FINAL_GAIN)


def _descend(
    directions: np.ndarray, m: np.ndarray, w: np.ndarray, ridge: float, least_gain: float
) -> np.ndarray:
    current, damping = _project(directions, m, w, ridge), ridge
    for _ in range(_MOST_STEPS):
        curvature, downhill = _gauss_newton(current, w, ridge)
        while True:
            trial = _project(current.directions + _damped_step(curvature, downhill, damping), m, w, ridge)
            if trial.error < (1 - 1e-14) * current.error:
                break
            damping *= 10
            if damping > _MOST_DAMPING:
                return current.directions
        if trial.error > (1 - least_gain) * current.error:
            return trial.directions
        current, damping = trial, max(damping / 10, _LEAST_DAMPING)
    return current.directions


def _checked(directions: np.ndarray, m: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    m, w = checked_measurements(m, w, "float64")
    if directions.ndim != 2 or not 0 < len(directions) <= directions.shape[1] == m.shape[1]:
        raise ValueError(f"Directions must be (k, d) with k <= d = {m.shape[1]}, not {directions.shape}.")
    if not w.any():
        raise ValueError("Some weight must be above 0.")
    return m, w / np.abs(w).max()


def _project(directions: np.ndarray, m: np.ndarray, w: np.ndarray, ridge: float) -> _Projection:
    directions = np.linalg.qr(directions.T.astype(np.float64))[0].T
    weighted = w[:, None] * directions
    whitening = np.linalg.inv(np.linalg.cholesky(weighted @ weighted.mT + ridge * np.eye(len(directions))))
    frames = whitening @ weighted
    coefficients = (whitening.mT @ (frames @ (w * m)[:, :, None]))[:, :, 0]
    residual = w * (m - coefficients @ directions)
    error = float((residual**2).sum() + ridge * (coefficients**2).sum())
    return _Projection(directions, frames, coefficients, residual, error)


def _gauss_newton(at: _Projection, w: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """The (k d, k d) curvature, without the term that vanishes with the residual, and the (k, d) descent."""
    k, d = at.directions.shape
    # What a change of coefficients would absorb costs nothing.
    absorbed = (at.coefficients[:, None, :, None] * (at.frames * w[:, None])[:, :, None]).reshape(-1, k * d)
    curvature = -(absorbed.T @ absorbed).reshape(k, d, k, d)
    products = at.coefficients[:, :, None] * at.coefficients[:, None]
    # A step lengthens the directions, and making them unit again lengthens the coefficients: hence the ridge.
    curvature[:, np.arange(d), :, np.arange(d)] += np.tensordot(w.T**2 + ridge, products, 1)
    # A move within the subspace changes nothing, so it is made stiff and is not asked for.
    within = at.directions.T @ at.directions
    curvature[np.arange(k), :, np.arange(k)] += (at.coefficients**2).sum() * within
    downhill = at.coefficients.T @ (w * at.residual)
    return curvature.reshape(k * d, k * d), downhill - downhill @ within


def _damped_step(curvature: np.ndarray, downhill: np.ndarray, damping: float) -> np.ndarray:
    """No step at all where rounding leaves the system indefinite, so that the damping rises."""
    damped = curvature.copy()
    np.fill_diagonal(damped, curvature.diagonal() + damping * curvature.diagonal().mean())
    try:
        factor = cho_factor(damped.T, lower=True, overwrite_a=True, check_finite=False)
    except LinAlgError:
        return np.zeros_like(downhill)
    return cho_solve(factor, downhill.ravel(), check_finite=False).reshape(downhill.shape)
