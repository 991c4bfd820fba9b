"""Keeps a dictionary's atoms from being copies of the faces that it was learnt from."""

import numpy as np

from recovery_engine.solvers.devices import Array, device_of, ratio, row_dots, to_host

# Near enough to 1 that a true atom, which some face is mostly made of, is still found (to a cosine of 0.99).
GREATEST_LIKENESS = 0.98
_AIMED_LIKENESS = GREATEST_LIKENESS - 0.001
_TURNS = 10
_RESTARTS = 100


def unit_rows(rows: Array) -> Array:
    """A row of zeros stays so."""
    return ratio(rows, device_of(rows).xp.sqrt(row_dots(rows, rows)))


def unlike_any_face(atoms: Array, faces: Array, rng: np.random.Generator) -> Array:
    """The (k, d) unit atoms, turned where needed until no |cosine| with a face passes GREATEST_LIKENESS."""
    device, faces = device_of(atoms), unit_rows(faces)
    likeness = to_host(device.xp.max(device.xp.abs(atoms @ faces.T), axis=1))
    if not len(alike := np.flatnonzero(likeness >= _AIMED_LIKENESS)):
        return atoms
    turned, faces = to_host(atoms).astype(np.float32), to_host(faces).astype(np.float64)
    turned[alike] = [_turned_away(atom, faces, rng) for atom in turned[alike]]
    return device.put(turned)


def _turned_away(atom: np.ndarray, faces: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    # Among close faces, turning from one may only lead to the next: then start from further out.
    for spread in np.linspace(0, 5, _RESTARTS):
        turned = unit_rows(atom + spread * unit_rows(rng.standard_normal(len(atom))))
        for _ in range(_TURNS):
            cosines = faces @ turned
            nearest = np.abs(cosines).argmax()
            if abs(cosines[nearest]) < (GREATEST_LIKENESS + _AIMED_LIKENESS) / 2:
                return turned
            face = faces[nearest] * np.sign(cosines[nearest])
            aside = unit_rows(turned - (turned @ face) * face)
            turned = unit_rows(_AIMED_LIKENESS * face + np.sqrt(1 - _AIMED_LIKENESS**2) * aside)
    raise ValueError("The faces have so few dimensions that every atom would be like one of them.")
