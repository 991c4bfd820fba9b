"""Weighted K-SVD: a dictionary in which incomplete faces have sparse codes."""

import math
from collections.abc import Callable

import numpy as np

from recovery_engine.solvers.checks import checked_measurements
from recovery_engine.solvers.devices import Array, device_of, ratio, row_dots, to_host
from recovery_engine.solvers.likeness import unit_rows, unlike_any_face
from recovery_engine.solvers.omp import weighted_omp

# An atom is made of at least this many faces, and none has more than an equal say among that many.
FEWEST_FACES = 4
# The factorisation starts from the last pass's atom, so that a few rounds settle it.
_POWER_ROUNDS = 2
# Holds near 0 the entries of an atom that its faces hardly show.
_ENTRY_RIDGE = 1e-3
_TWIN_COSINE = 0.95
# Rough atoms learn as much from this many faces each as from all. Only the last passes take every face.
_USERS_AN_ATOM, _WHOLE_SHARE = 40, 0.15


def wksvd(
    m: Array,
    w: Array,
    n_atoms: int,
    n_nonzero: int,
    n_passes: int,
    rng: np.random.Generator,
    on_pass: Callable[[], object] | None = None,
) -> Array:
    """(n_atoms, d) unit rows, learnt from (n, d) measurements and weights. None is a training face.

    `on_pass` is called with no arguments after each pass.
    """
    m, w = checked_measurements(m, w)
    xp = device_of(m).xp
    if min(n_atoms, n_nonzero, n_passes) < 1:
        raise ValueError("The numbers of atoms, non-zeros and passes must each be at least 1.")
    informative = xp.any(w * m != 0, axis=1)
    if int(xp.count_nonzero(informative)) < FEWEST_FACES:
        raise ValueError(f"A dictionary needs at least {FEWEST_FACES} faces that are seen and not all 0.")
    m, w = m[informative] / xp.max(xp.abs(m)), xp.abs(w[informative]) / xp.max(xp.abs(w))
    atoms = _blends(w * m, n_atoms, rng)
    for index in range(n_passes):
        # Codes lengthen over the first half of the passes: long ones would hide poor atoms' faults.
        length = min(n_nonzero, math.ceil(2 * n_nonzero * (index + 1) / n_passes))
        faces = (
            _drawn(m, w, _USERS_AN_ATOM * n_atoms // length, rng)
            if index < (1 - _WHOLE_SHARE) * n_passes
            else (m, w)
        )
        atoms = _updated(atoms, weighted_omp(atoms, *faces, length), *faces, length, rng)
        if on_pass:
            on_pass()
    return unlike_any_face(atoms, m, rng)


def _drawn(m: Array, w: Array, n_faces: int, rng: np.random.Generator) -> tuple[Array, Array]:
    device = device_of(m)
    rows = device.put(rng.permutation(m.shape[0])[: max(n_faces, FEWEST_FACES)])
    return device.xp.take(m, rows, axis=0), device.xp.take(w, rows, axis=0)


def _updated(atoms: Array, codes: Array, m: Array, w: Array, length: int, rng: np.random.Generator) -> Array:
    """Refit the atoms to what the others leave of their faces, in a random order and a group at a time.

    Codes have `length` non-zeros, so with as many groups a face uses about one atom of each. The atoms of
    a group then hardly disturb each other, and the work is a few matrix products.
    """
    device, n_atoms = device_of(m), atoms.shape[0]
    xp, order = device.xp, device.put(rng.permutation(n_atoms))
    atoms, codes = xp.take(atoms, order, axis=0), xp.take(codes.T, order, axis=0)
    errors = w * (m - codes.T @ atoms)
    ranking = xp.argsort(-row_dots(errors, errors)[:, 0])
    worst = xp.take(errors, ranking[: max(FEWEST_FACES, m.shape[0] // 10)], axis=0)
    squared, weighted, size = w * w, w * errors, max(n_atoms // length, 1)
    for start in range(0, n_atoms, size):
        group = slice(start, min(start + size, n_atoms))
        atoms[group, :] = _power_factorization(weighted, squared, atoms[group, :], codes[group, :])
    # Of twins, the later one goes.
    twin = xp.any(xp.tril(xp.abs(atoms @ atoms.T), k=-1) > _TWIN_COSINE, axis=1)
    poor = twin | (xp.count_nonzero(codes, axis=1) < FEWEST_FACES) | ~xp.any(atoms != 0, axis=1)
    replaced = np.flatnonzero(to_host(poor)).tolist()
    blends = _blends(worst, len(replaced), rng)
    for number, index in enumerate(replaced):
        atoms[index, :] = blends[number, :]
    return atoms


def _power_factorization(weighted: Array, squared: Array, atoms: Array, values: Array) -> Array:
    """(g, d) unit atoms: weighted rank-one fits to their faces, by alternating least squares.

    `values` are the (g, n) codes. `weighted` is the (n, d) residual times the `squared` weights, and is
    brought up to date in place.
    """
    xp = device_of(atoms).xp
    old_atoms, old_values, used = atoms, values, xp.astype(values != 0, xp.float32)
    seen = (atoms * atoms) @ squared.T
    for _ in range(_POWER_ROUNDS):
        says = values * values * seen
        greatest_say = xp.sort(says, axis=1)[:, -FEWEST_FACES][:, None]
        tempered = values * xp.where(says > greatest_say, ratio(greatest_say, says), 1.0)
        support = (tempered * values) @ squared
        pull = tempered @ weighted + ((tempered * old_values) @ squared) * old_atoms
        atoms = unit_rows(ratio(pull, support + _ENTRY_RIDGE * xp.mean(support, axis=1, keepdims=True)))
        seen = (atoms * atoms) @ squared.T
        values = used * ratio(atoms @ weighted.T + old_values * ((atoms * old_atoms) @ squared.T), seen)
    change = xp.concat([old_values, -values]).T @ xp.concat([old_atoms, atoms])
    change *= squared
    weighted += change
    return atoms


def _blends(rows: Array, n_atoms: int, rng: np.random.Generator) -> Array:
    """New atoms, each of equal parts of several rows, where K-SVD would take a single one."""
    device, (n, d) = device_of(rows), rows.shape
    drawn = np.array([rng.choice(n, FEWEST_FACES, replace=False) for _ in range(n_atoms)], np.int64)
    # The noise gives a direction even where the rows are 0 or cancel.
    total = device.put(0.01 * unit_rows(rng.standard_normal((n_atoms, d), np.float32)))
    for part in drawn.reshape(n_atoms, FEWEST_FACES).T:
        signs = device.put(rng.choice([-1, 1], (n_atoms, 1)), "float32")
        total += signs * unit_rows(device.xp.take(rows, device.put(part.copy()), axis=0))
    return unit_rows(total)
