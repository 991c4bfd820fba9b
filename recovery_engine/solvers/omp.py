"""Weighted orthogonal matching pursuit, on many faces at once."""

import numpy as np

from recovery_engine.solvers.checks import checked_measurements
from recovery_engine.solvers.devices import Array, device_of, in_batches, ratio, row_dots

# Of a batch's orthonormal frames. On the host they should stay in the processor's cache.
_HOST_ENTRIES, _GPU_ENTRIES = 2**20, 2**28
# Relative sizes below this are float32 rounding.
_NEGLIGIBLE = 1e-5
# An atom with less than this share of its length outside the chosen ones would get a wild coefficient.
_LEAST_NOVELTY = 1e-3


def weighted_omp(atoms: Array, m: Array, w: Array, n_nonzero: int) -> Array:
    """(n, k) codes of at most `n_nonzero` non-zeros each that greedily lower |w * (m - codes @ atoms)|.

    `atoms` is (k, d), of any lengths; `m` and `w` are (n, d).
    """
    m, w = checked_measurements(m, w)
    device = device_of(m)
    atoms = device.put(atoms, "float32")
    if atoms.ndim != 2 or atoms.shape[1] != m.shape[1]:
        raise ValueError(f"The atoms must be (k, d) with d = {m.shape[1]}, not {atoms.shape}.")
    if n_nonzero < 1:
        raise ValueError("A code needs at least one non-zero.")
    n_steps, squared_atoms = min(n_nonzero, *atoms.shape), atoms * atoms
    size = max((_HOST_ENTRIES if device.is_host else _GPU_ENTRIES) // (n_steps * m.shape[1]), 128)
    codes = in_batches(
        lambda span: _pursue(atoms, squared_atoms, m[span, :], w[span, :], n_steps), m.shape[0], size
    )
    return device.xp.concat([device.zeros(0, atoms.shape[0]), *codes])


def _pursue(atoms: Array, squared_atoms: Array, m: Array, w: Array, n_steps: int) -> Array:
    """Each face grows a QR factorisation of its weighted atoms."""
    device, (n, d) = device_of(m), m.shape
    xp, residual = device.xp, w * m
    lengths = xp.sqrt((w * w) @ squared_atoms.T)
    inverse_lengths = ratio(
        1.0, xp.where(lengths > _NEGLIGIBLE * xp.max(lengths, axis=1, keepdims=True), lengths, 0.0)
    )
    fitted_below = _NEGLIGIBLE * xp.sqrt(row_dots(residual, residual))
    frames, chosen = device.zeros(n, n_steps, d), []
    upper, projections = (device.zeros(n, n_steps, side, dtype="float64") for side in (n_steps, 1))
    for step in range(n_steps):
        scores = xp.abs((w * residual) @ atoms.T)
        scores *= inverse_lengths
        best = xp.argmax(scores, axis=1)
        score, whole = (xp.take_along_axis(each, best[:, None], axis=1) for each in (scores, lengths))
        novel, earlier = w * xp.take(atoms, best, axis=0), frames[:, :step, :]
        if step:
            overlap = earlier @ novel[:, :, None]
            novel -= (overlap.mT @ earlier)[:, 0, :]
            upper[:, :step, step] = overlap[:, :, 0]
        length = xp.sqrt(row_dots(novel, novel))
        useful = (score > fitted_below) & (length > _LEAST_NOVELTY * whole)
        frames[:, step, :] = frame = novel * ratio(1.0, xp.where(useful, length, 0.0))
        upper[:, step, step] = xp.where(useful, length, 1.0)[:, 0]
        projections[:, step, :] = projection = row_dots(frame, residual)
        residual -= projection * frame
        chosen.append(best)
        if not xp.all(useful):
            # The residual is clear of a useful atom, but one that was passed over would be chosen again.
            inverse_lengths = xp.where(
                best[:, None] == device.put(np.arange(atoms.shape[0])), 0.0, inverse_lengths
            )
    values = xp.astype(xp.linalg.solve(upper, projections), xp.float32)
    # A face that is fitted early goes on choosing atoms, perhaps again, with value 0.
    places = xp.stack(chosen, axis=1)[:, :, None] == device.put(np.arange(atoms.shape[0]))
    return (values.mT @ xp.astype(places, xp.float32))[:, 0, :]
