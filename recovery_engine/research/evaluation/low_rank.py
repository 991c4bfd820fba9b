"""Weighted low-rank approximation of matrices with missing entries, by WGHA alone and with a polish."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.solvers.checks import checked_measurements
from recovery_engine.solvers.variable_projection import polish, weighted_rms
from recovery_engine.solvers.wgha import Subspace, hebbian_step

_N_STARTS = 10
_NEAR_BEST = 1.001
_HEBBIAN_STEPS = 1000
_BATCH = 256
# The ridge starts as in training and fades, as the error that is scored has none.
_FIRST_RIDGE, _LAST_RIDGE = 0.02, 1e-6


def evaluate_low_rank(folder: Path) -> list[dict[str, float | str]]:
    """A row for each `.npz` in the folder, which holds a matrix `M`, its weights `W` and a `rank`."""
    matrices = {path.stem: _read(path) for path in sorted(folder.glob("*.npz"))}
    if not matrices:
        raise InputError(f"{folder} holds no .npz matrices.")
    return [_row(name, *matrix) for name, matrix in matrices.items()]


def _read(path: Path) -> tuple[np.ndarray, np.ndarray, int]:
    try:
        with np.load(path) as arrays:
            (m, w), rank = checked_measurements(arrays["M"], arrays["W"], "float64"), int(arrays["rank"])
    except (OSError, EOFError, BadZipFile, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path.name} must hold a matrix M, its weights W and a rank: {error}") from error
    if not (0 < rank <= min(m.shape) and m.any()):
        raise InputError(
            f"{path.name} needs a seen entry that is not 0, and a rank from 1 to {min(m.shape)}."
        )
    # The polish costs the cube of a row's length.
    return (m, w, rank) if len(m) > m.shape[1] else (m.T, w.T, rank)


def _row(name: str, m: np.ndarray, w: np.ndarray, rank: int) -> dict[str, float | str]:
    learnt = [_hebbian_directions(m, w, rank, np.random.default_rng(seed)) for seed in range(_N_STARTS)]
    polished = [weighted_rms(polish(directions, m, w), m, w) for directions in learnt]
    return {
        "name": name,
        "rank": rank,
        "wgha_rms": min(weighted_rms(directions, m, w) for directions in learnt),
        "polished_rms": min(polished),
        "starts_near_best": sum(rms <= _NEAR_BEST * min(polished) for rms in polished),
    }


def _hebbian_directions(m: np.ndarray, w: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    m, w = (m / np.abs(m).max()).astype(np.float32), w.astype(np.float32)
    subspace = Subspace.random(rank, m.shape[1], rng)
    for ridge in np.geomspace(_FIRST_RIDGE, _LAST_RIDGE, _HEBBIAN_STEPS):
        batch = rng.permutation(len(m))[:_BATCH]
        subspace = hebbian_step(subspace, m[batch], w[batch], float(ridge))
    return subspace.directions
