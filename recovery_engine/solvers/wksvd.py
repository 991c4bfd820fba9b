"""Weighted K-SVD: a dictionary in which incomplete faces have sparse codes."""

import math
from collections.abc import Callable

import numpy as np

from recovery_engine.solvers.checks import checked_measurements
from recovery_engine.solvers.likeness import unit_rows, unlike_any_face
from recovery_engine.solvers.omp import weighted_omp

# An atom is made of at least this many faces, and none has more than an equal say among that many.
FEWEST_FACES = 4
# The factorisation starts from the last pass's atom, so that a few rounds settle it.
_POWER_ROUNDS = 3
# Holds near 0 the entries of an atom that its faces hardly show.
_ENTRY_RIDGE = 1e-3
_TWIN_COSINE = 0.95


def wksvd(
    m: np.ndarray,
    w: np.ndarray,
    n_atoms: int,
    n_nonzero: int,
    n_passes: int,
    rng: np.random.Generator,
    on_pass: Callable[[], object] | None = None,
) -> np.ndarray:
    """(n_atoms, d) unit rows, learnt from (n, d) measurements and weights. None is a training face.

    `on_pass` is called with no arguments after each pass.
    """
    m, w = checked_measurements(m, w)
    if min(n_atoms, n_nonzero, n_passes) < 1:
        raise ValueError("The numbers of atoms, non-zeros and passes must each be at least 1.")
    informative = (w * m).any(1)
    if informative.sum() < FEWEST_FACES:
        raise ValueError(f"A dictionary needs at least {FEWEST_FACES} faces that are seen and not all 0.")
    m, w = m[informative] / np.abs(m).max(), np.abs(w[informative]) / np.abs(w).max()
    seen = w * m
    atoms = np.array([_blend(seen, rng) for _ in range(n_atoms)], np.float32)
    for index in range(n_passes):
        # Codes lengthen over the first half of the passes: long ones would hide poor atoms' faults.
        length = min(n_nonzero, math.ceil(2 * n_nonzero * (index + 1) / n_passes))
        codes = weighted_omp(atoms, m, w, length)
        _update_atoms(atoms, codes, m - codes @ atoms, w, rng)
        if on_pass:
            on_pass()
    return unlike_any_face(atoms, m, rng)


def _update_atoms(
    atoms: np.ndarray, codes: np.ndarray, residual: np.ndarray, w: np.ndarray, rng: np.random.Generator
) -> None:
    """Refit each atom in turn to what the others leave of its faces. Changes `atoms` and `residual`."""
    errors = w * residual
    worst = errors[np.argsort(-np.vecdot(errors, errors))[: max(FEWEST_FACES, len(errors) // 10)]]
    for index in rng.permutation(len(atoms)):
        users = np.flatnonzero(codes[:, index])
        unexplained = residual[users] + np.outer(codes[users, index], atoms[index])
        n_alike = np.count_nonzero(np.abs(atoms @ atoms[index]) > _TWIN_COSINE)
        if len(users) < FEWEST_FACES or n_alike > 1:
            atoms[index] = _blend(worst, rng)
            continue
        atoms[index], values = _power_factorization(
            unexplained, w[users] ** 2, atoms[index], codes[users, index]
        )
        residual[users] = unexplained - np.outer(values, atoms[index])


def _power_factorization(
    unexplained: np.ndarray, squared: np.ndarray, atom: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The unit atom and the values of a weighted rank-one fit, by alternating least squares."""
    weighted, seen = squared * unexplained, squared @ atom**2
    for _ in range(_POWER_ROUNDS):
        says = values**2 * seen
        greatest_say = np.partition(says, -FEWEST_FACES)[-FEWEST_FACES]
        tempered = values * np.divide(greatest_say, says, out=np.ones_like(says), where=says > greatest_say)
        pull, support = tempered @ weighted, (tempered * values) @ squared
        if not pull.any():
            break
        atom = unit_rows(pull / (support + _ENTRY_RIDGE * support.mean()))
        seen = squared @ atom**2
        values = np.divide(weighted @ atom, seen, out=np.zeros_like(seen), where=seen > 0)
    return atom, values


def _blend(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A new atom of equal parts of several rows, where K-SVD would take a single one."""
    parts = unit_rows(rows[rng.choice(len(rows), FEWEST_FACES, replace=False)])
    # The noise gives a direction even where the rows are 0 or cancel.
    noise = 0.01 * unit_rows(rng.standard_normal(size=len(parts[0])))
    signs = rng.choice([-1, 1], FEWEST_FACES)
    return unit_rows(signs @ parts + noise)
