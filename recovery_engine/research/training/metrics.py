"""Learns the metrics of the coefficient matchers for a face model."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.inputs import View
from recovery_engine.matching.coefficients import (
    Metric,
    metrics_file,
    observed,
    save_metrics,
)
from recovery_engine.model import colour
from recovery_engine.model.face_model import FaceModel, load_model
from recovery_engine.pipeline.parallel import processes_for, spread
from recovery_engine.representation.recovery import solve
from recovery_engine.research.training.degradations import Harm, degraded_photo
from recovery_engine.research.training.metric_learning import cfa, lmnn
from recovery_engine.research.training.progress import Progress
from recovery_engine.settings import MatcherName, Solver

FEWEST_PEOPLE = 6
# The first components are mostly the light.
_N_LIGHT_COMPONENTS = 3
# These were chosen on the training people who have several photos, half of them held out.
_SHAPE_SHARE, _WHITENING_FLOOR = 0.05, 0.5
_CFA_RIDGE = 0.3
_LMNN_MARGIN, _LMNN_RIDGE = 0.3, 0.003


@dataclass(frozen=True)
class Reading:
    coefficients: dict[Solver, np.ndarray]
    is_degraded: bool


Person = list[Reading]
"""The first is the reference."""


def train_metrics(
    people: Sequence[Sequence[Path]],
    model_file: Path,
    progress: Progress,
    n_processes: int | None = None,
    out: Path | None = None,
) -> None:
    """From each person's photos, to `out`, or else to where the model's metrics are looked for."""
    advance, read = progress("Reading people", len(people)), []
    work = functools.partial(read_person, model_file, model_file.stat().st_mtime_ns)
    for person in spread(work, list(enumerate(people)), n_processes or processes_for(len(people))):
        read += [person] if person else []
        advance()
    if len(read) < FEWEST_PEOPLE:
        raise InputError(f"Learning to match needs {FEWEST_PEOPLE} people, and {len(read)} were usable.")
    model = load_model(model_file)
    save_metrics(out or metrics_file(model_file), model, learn_metrics(read, model))


def read_person(model_file: Path, edition: int, numbered: tuple[int, Sequence[Path]]) -> Person:
    """Each photo as it is, and the first once more, degraded."""
    (seed, photos), model = numbered, _model(model_file, edition)
    person: Person = []
    for index, photo in enumerate([*photos, photos[0]]):
        with contextlib.suppress(InputError):
            rng, is_degraded = np.random.default_rng(seed), index == len(photos)
            view = degraded_photo(photo, list(Harm)[seed % len(Harm)], rng) if is_degraded else View(photo)
            seen, quality = observed(view, model)
            if not quality.why_unsuitable and (person or not is_degraded):
                solved = {
                    solver: solve([seen], model, solver).coefficients for solver in (Solver.L2, Solver.L1)
                }
                person.append(Reading(solved, is_degraded))
    return person


@functools.lru_cache(maxsize=1)
def _model(path: Path, edition: int) -> FaceModel:
    """A process outlives a batch, and must not keep a model whose file has since changed."""
    return load_model(path)


def learn_metrics(people: Sequence[Person], model: FaceModel) -> dict[MatcherName, Metric]:
    readings = [reading for person in people for reading in person]
    labels = np.repeat(np.arange(len(people)), list(map(len, people)))
    is_good = np.array([not reading.is_degraded for reading in readings])
    dense, sparse = (np.array([each.coefficients[s] for each in readings]) for s in (Solver.L2, Solver.L1))
    n_shape = len(model.shape.surface.identity)
    plain = _whitening(dense[is_good], n_shape, _N_LIGHT_COMPONENTS)
    rows = plain(np.vstack([dense, _mirrored(dense[is_good], model)]))
    labels = np.r_[labels, labels[is_good]]
    return {
        MatcherName.COEFFICIENTS: plain,
        MatcherName.COEFFICIENTS_L1: _whitening(sparse[is_good], n_shape, 0),
        MatcherName.CFA: Metric(plain.mean, plain.matrix @ cfa(rows, labels, _CFA_RIDGE)),
        MatcherName.LMNN: Metric(plain.mean, plain.matrix @ lmnn(rows, labels, _LMNN_MARGIN, _LMNN_RIDGE)),
    }


def _whitening(rows: np.ndarray, n_shape: int, n_dropped: int) -> Metric:
    """Each texture coefficient gets the same variance and shape a share, and then all are decorrelated."""
    shape, texture = np.split(rows.var(0), [n_shape])
    gains = 1 / np.sqrt(texture + 0.05 * np.median(texture) + 1e-6)
    gains[:n_dropped] = 0
    shape_gain = np.sqrt(_SHAPE_SHARE * (gains**2 @ texture) / max(shape.sum(), 1e-6))
    gains = np.r_[np.full(n_shape, shape_gain), gains]
    variances, directions = np.linalg.eigh(np.cov(rows * gains, rowvar=False))
    matrix = gains[:, None] * directions / np.sqrt(variances + _WHITENING_FLOOR)
    return Metric(rows.mean(0), matrix.astype(np.float32))


def _mirrored(rows: np.ndarray, model: FaceModel) -> np.ndarray:
    """The l2 coefficients with the texture's sides swapped: the same person, lit from the other side."""
    components, n_shape = model.texture.components, len(model.shape.surface.identity)
    products = components[:, colour.mirror_order(model.topology)] @ components.T
    swap = products @ np.linalg.pinv(components @ components.T, hermitian=True, rtol=1e-6)
    return np.hstack([rows[:, :n_shape], rows[:, n_shape:] @ swap])
