"""Learns the `deformation` matcher and its baselines."""

from collections import defaultdict
from collections.abc import Sequence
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
from recovery_engine.matching.deformation import DEFORMATION_FILE
from recovery_engine.model import schemes
from recovery_engine.pipeline.parallel import processes_for, spread
from recovery_engine.research.training.deformation_samples import Kind, Sample, read_samples
from recovery_engine.research.training.deformation_statistics import examples, learn_matcher, matches
from recovery_engine.research.training.progress import Progress
from recovery_engine.settings import MatcherName

_N_EIGENFACES, _N_FISHERFACES = 120, 60
_FEWEST_PEOPLE = 4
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
    learnt = learn_matcher(examples(samples, progress))
    write_records(out / DEFORMATION_FILE.name, **vars(learnt.statistics), weighting=learnt.weighting)
    save_baselines(samples, out)


def save_baselines(samples: Sequence[Sample], out: Path) -> None:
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
