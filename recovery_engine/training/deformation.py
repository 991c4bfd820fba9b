"""Learns the `deformation` matcher with its error rates, and its baselines."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from recovery_engine.deformation import distance
from recovery_engine.deformation.flow import lattice
from recovery_engine.deformation.subspaces import eigenfaces, fisherfaces
from recovery_engine.deformation.virtual_views import Prototype
from recovery_engine.errors import InputError
from recovery_engine.geometry.spline import Spline
from recovery_engine.io.records import write_records
from recovery_engine.matching.baselines import (
    BASELINES_FILE,
    SIDE,
)
from recovery_engine.matching.calibration import FEWEST_COMPARISONS, Calibration, Curve
from recovery_engine.matching.conditions import Condition
from recovery_engine.matching.deformation import DEFORMATION_FILE, Deformation, deformation_key
from recovery_engine.model import schemes
from recovery_engine.model.face_model import default_model
from recovery_engine.parallel import processes_for, spread
from recovery_engine.settings import MatcherName
from recovery_engine.training.deformation_samples import Kind, Sample, read_samples
from recovery_engine.training.deformation_statistics import examples, learn_matchers, matches
from recovery_engine.training.progress import Progress

_N_EIGENFACES, _N_FISHERFACES = 120, 60
_FEWEST_PEOPLE = 4
_MOST_PROBES = 150
_USUAL_VIEW = 0.5  # the share of the people who have it


def learn_deformation(people: Sequence[Sequence[Path]], out: Path, progress: Progress) -> None:
    """Of those with several photos, the first is from the front, and photos of one name show one view."""
    advance, samples = progress("Reading people", len(people)), []
    for own in spread(read_samples, list(enumerate(people)), processes_for(len(people))):
        samples += own
        advance()
    for is_portrait, kind in ((True, "one photo"), (False, "several photos")):
        if len({each.person for each in samples if each.is_portrait == is_portrait}) < _FEWEST_PEOPLE:
            raise InputError(f"Learning deformations needs at least {_FEWEST_PEOPLE} people with {kind}.")
    save_matcher(samples, out, progress)
    save_baselines(samples, out)


def save_matcher(samples: Sequence[Sample], out: Path, progress: Progress) -> None:
    whole, trial = learn_matchers(examples(samples, progress))
    write_records(file := out / DEFORMATION_FILE.name, **vars(whole.statistics), weighting=whole.weighting)
    rates = _error_rates(deformation_key(file, default_model()), samples, trial, progress)
    rates.save(out / f"{MatcherName.DEFORMATION}.json")


def save_baselines(samples: Sequence[Sample], out: Path) -> None:
    """They get no error rates. Their scores follow the studio too, so rates hold only where measured."""
    teaching = [each for each in samples if each.teaches]
    faces, people = [each.patch.halved() for each in teaching], np.array([each.person for each in teaching])
    records: dict[str, object] = {
        MatcherName.EIGENFACES: eigenfaces(faces, _N_EIGENFACES),
        MatcherName.FISHERFACES: fisherfaces(faces, people, 3 * _N_EIGENFACES, _N_FISHERFACES),
        MatcherName.VIRTUAL_VIEWS: _prototype(teaching),
        MatcherName.WARP_DISTANCE: _weighting(teaching),
    }
    write_records(out / BASELINES_FILE.name, **records)


def _prototype(samples: Sequence[Sample]) -> Prototype:
    """The mean face, with the flows that its mean landmarks give: to each view, and halfway there."""
    views = defaultdict(list)
    for sample in samples:
        if sample.kind is Kind.PLAIN and not sample.is_portrait:
            views[sample.view].append(sample)
    fronts, *others = views.values()
    usual = [own for own in others if len(own) >= _USUAL_VIEW * len(fronts)]
    front, *turned = (np.mean([each.points[schemes.IBUG] for each in own], 0) for own in (fronts, *usual))
    pixels = lattice(SIDE, SIDE).reshape(-1, 2)
    flows = [
        Spline(front + share * (points - front), pixels)(share * (front - points), 0.01)
        for points in turned
        for share in (0.5, 1)
    ]
    return Prototype(np.mean([each.patch.grey for each in fronts], 0), np.reshape(flows, (-1, SIDE, SIDE, 2)))


def _weighting(samples: Sequence[Sample]) -> distance.Weighting:
    chosen = matches([each for each in samples if not each.is_portrait], np.random.default_rng(0))
    pairs = [(probe, each) for probe, references in chosen for each in references[-2:]]
    measured = np.array([distance.terms(probe.patch, each.patch) for probe, each in pairs])
    return distance.learn_weighting(
        measured, np.array([probe.person == each.person for probe, each in pairs])
    )


def _error_rates(key: str, samples: Sequence[Sample], trial: Deformation, progress: Progress) -> Calibration:
    """On fold 0. Strangers from one studio score higher than others, so every curve is raised by as much."""
    unseen, advance = [each for each in samples if each.fold == 0], progress("Error rates", len(Condition))
    curves = {}
    for condition in Condition:
        if curve := _curve(condition, unseen, trial):
            curves[condition] = curve
        advance()
    in_studio = [each for each in unseen if not each.is_portrait and each.kind is Kind.PLAIN]
    usual, studio = curves.get(Condition.CLEAR), _curve(Condition.CLEAR, in_studio, trial)
    if not (usual and studio):
        raise InputError("There are too few people with clear photos to measure error rates.")
    return Calibration(key, {condition: _raised(curve, usual, studio) for condition, curve in curves.items()})


def _curve(condition: Condition, samples: Sequence[Sample], trial: Deformation) -> Curve | None:
    """Each probe meets strangers of its own, and only as many as a calibration needs."""
    rng = np.random.default_rng(0)
    enrolled = [each for each in samples if each.kind is Kind.PLAIN and each.teaches]
    own = [each for each in samples if each.quality.condition is condition]
    probes, scores = [own[i] for i in rng.permutation(len(own))[:_MOST_PROBES]], []
    for probe in probes:
        strangers = [each.vector for each in enrolled if each.person != probe.person]
        met = rng.permutation(len(strangers))[: math.ceil(FEWEST_COMPARISONS / len(probes))]
        scores += [*trial.scores(probe.vector, np.array([strangers[i] for i in met]))]
    return Curve.if_enough(np.array(scores), len(probes))


def _raised(curve: Curve, usual: Curve, studio: Curve) -> Curve:
    at_rates = (
        np.interp(np.negative(curve.rates), np.negative(each.rates), each.scores) for each in (studio, usual)
    )
    return replace(
        curve, scores=np.maximum.accumulate(curve.scores + np.maximum(np.subtract(*at_rates), 0)).tolist()
    )
