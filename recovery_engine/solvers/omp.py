"""Weighted orthogonal matching pursuit, on many faces at once."""

import numpy as np

from recovery_engine.solvers.checks import checked_measurements

# Few enough that a batch's orthonormal frames stay in the processor's cache.
_FACES_AT_ONCE = 128
# Relative sizes below this are float32 rounding.
_NEGLIGIBLE = 1e-5
# An atom with less than this share of its length outside the chosen ones would get a wild coefficient.
_LEAST_NOVELTY = 1e-3


def weighted_omp(atoms: np.ndarray, m: np.ndarray, w: np.ndarray, n_nonzero: int) -> np.ndarray:
    """(n, k) codes of at most `n_nonzero` non-zeros each that greedily lower |w * (m - codes @ atoms)|.

    `atoms` is (k, d), of any lengths; `m` and `w` are (n, d).
    """
    m, w = checked_measurements(m, w)
    atoms = np.asarray(atoms, np.float32)
    if atoms.ndim != 2 or atoms.shape[1] != m.shape[1]:
        raise ValueError(f"The atoms must be (k, d) with d = {m.shape[1]}, not {atoms.shape}.")
    if n_nonzero < 1:
        raise ValueError("A code needs at least one non-zero.")
    codes = np.zeros((len(m), len(atoms)), np.float32)
    for start in range(0, len(m), _FACES_AT_ONCE):
        batch = slice(start, start + _FACES_AT_ONCE)
        chosen, values = _pursue(atoms, m[batch], w[batch], min(n_nonzero, *atoms.shape))
        # A face that is fitted early goes on choosing atoms, perhaps again, with value 0.
        np.add.at(codes[batch], (np.arange(len(chosen))[:, None], chosen), values)
    return codes


def _pursue(atoms: np.ndarray, m: np.ndarray, w: np.ndarray, n_steps: int) -> tuple[np.ndarray, np.ndarray]:
    """(n, n_steps) indices and values. Each face grows a QR factorisation of its weighted atoms."""
    faces, residual = np.arange(len(m)), w * m
    lengths = np.sqrt(w**2 @ (atoms**2).T)
    inverse_lengths = _reciprocal(lengths, lengths > _NEGLIGIBLE * lengths.max(1, keepdims=True))
    fitted_below = _NEGLIGIBLE * np.linalg.norm(residual, axis=1)
    chosen = np.zeros((len(m), n_steps), np.intp)
    frames = np.zeros((len(m), n_steps, m.shape[1]), np.float32)
    upper, projections = np.zeros((len(m), n_steps, n_steps)), np.zeros((len(m), n_steps))
    for step in range(n_steps):
        scores = np.abs((w * residual) @ atoms.T) * inverse_lengths
        best = chosen[:, step] = scores.argmax(1)
        inverse_lengths[faces, best] = 0
        novel = w * atoms[best]
        overlap = frames[:, :step] @ novel[:, :, None]
        novel -= (overlap.mT @ frames[:, :step])[:, 0]
        length = np.linalg.norm(novel, axis=1)
        useful = (scores[faces, best] > fitted_below) & (length > _LEAST_NOVELTY * lengths[faces, best])
        frames[:, step] = novel * _reciprocal(length, useful)[:, None]
        upper[:, :step, step], upper[:, step, step] = overlap[:, :, 0], np.where(useful, length, 1)
        projection = projections[:, step] = np.vecdot(frames[:, step], residual)
        residual -= projection[:, None] * frames[:, step]
    return chosen, np.linalg.solve(upper, projections[:, :, None])[:, :, 0]


def _reciprocal(values: np.ndarray, valid: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros_like(values), where=valid)
