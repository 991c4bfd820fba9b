"""Learns how pairs of one person differ from pairs of two, for the `deformation` matcher."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from sklearn.utils.extmath import randomized_svd

from recovery_engine.deformation.distance import learn_weighting
from recovery_engine.deformation.flow import lattice
from recovery_engine.deformation.frontal import SIDE, mean_raster
from recovery_engine.deformation.sketch import Pairs, paired, shape_vector
from recovery_engine.deformation.statistics import Contrast, Statistics, departures, learn_contrast
from recovery_engine.matching.deformation import Deformation
from recovery_engine.model.face_model import default_model
from recovery_engine.research.training.deformation_samples import Kind, Sample
from recovery_engine.research.training.progress import Progress

# All chosen on the people who have several photos, relit, with half of them held out in turn.
_N_COMPONENTS, _N_RESIDUAL_AXES, _RESIDUAL_DOUBT, _RESIDUAL_RIDGE = 700, 300, 0.5, 0.1
_N_WARP_AXES, _WARP_DOUBT, _WARP_RIDGE = 12, 0.1, 0.003
_EXPRESSION_VARIANCE = 0.04


def matches(samples: Sequence[Sample], rng: np.random.Generator) -> Iterator[tuple[Sample, list[Sample]]]:
    """Probes, each with other photos of that person and then a stranger from the same set and fold."""
    samples = [each for each in samples if each.teaches]
    people, crowds = defaultdict(list), defaultdict(list)
    for sample in samples:
        if sample.kind is Kind.PLAIN or not sample.is_portrait:
            people[sample.person].append(sample)
            crowds[sample.is_portrait, sample.fold].append(sample)
    for probe in samples:
        if probe.is_portrait and probe.kind is not Kind.RELIT:
            continue
        own = [each for each in people[probe.person] if probe.is_portrait or each.view != probe.view]
        others = [each for each in crowds[probe.is_portrait, probe.fold] if each.person != probe.person]
        if own and others:
            yield probe, [*(own[i] for i in rng.permutation(len(own))[:2]), others[rng.integers(len(others))]]


@dataclass(frozen=True)
class Examples:
    pairs: Pairs
    is_same: np.ndarray
    is_portrait: np.ndarray
    fold: np.ndarray
    turns: np.ndarray
    """(pairs, 4) how the two poses differ."""

    def where(self, chosen: np.ndarray) -> "Examples":
        pairs = Pairs(*(each[chosen] for each in vars(self.pairs).values()))
        labels = self.is_same, self.is_portrait, self.fold, self.turns
        return Examples(pairs, *(each[chosen] for each in labels))

    @property
    def warps(self) -> np.ndarray:
        return self.pairs.shapes[:, 1] - self.pairs.shapes[:, 0]


def examples(samples: Sequence[Sample], progress: Progress) -> Examples:
    chosen, batches = list(matches(samples, np.random.default_rng(0))), []
    advance = progress("Warping pairs", len(chosen))
    for probe, references in chosen:
        batches.append(vars(paired(probe.sketch, [each.sketch for each in references])).values())
        advance()
    labels = [
        (each.person == probe.person, probe.is_portrait, probe.fold, _turn(probe) - _turn(each))
        for probe, own in chosen
        for each in own
    ]
    pairs = Pairs(*map(np.concatenate, zip(*batches, strict=True)))
    return Examples(pairs, *map(np.array, zip(*labels, strict=True)))


def _turn(sample: Sample) -> np.ndarray:
    """A face's halves are averaged, so the side to which it turns does not matter."""
    yaw, pitch = sample.pose
    return np.array([abs(yaw), yaw**2, pitch, pitch**2])


def learn_matcher(known: Examples) -> Deformation:
    """The terms are weighed on people that they have not seen."""
    trials = [learn_statistics(known.where(known.fold != fold)) for fold in (0, 1)]
    unseen = [known.where((known.fold == fold) & ~known.is_portrait) for fold in (0, 1)]
    errors, rng = _errors_in_the_wild(known), np.random.default_rng(0)
    terms = [
        trial.terms(_misfitted(own.pairs, errors, rng)) for trial, own in zip(trials, unseen, strict=True)
    ]
    weighting = learn_weighting(np.concatenate(terms), np.concatenate([own.is_same for own in unseen]))
    return Deformation(learn_statistics(known), weighting)


def _errors_in_the_wild(known: Examples) -> np.ndarray:
    """(k, d) modes of one face's shape: all by which strangers differ more in portraits than in a studio.

    Some of that is identity, but nothing here tells how much, and a warp that is trusted too far does harm.
    """
    wild, studio = (
        _covariance(known.warps[~known.is_same & own]) / 2 for own in (known.is_portrait, ~known.is_portrait)
    )
    metric = wild + _WARP_RIDGE * np.trace(wild) / len(wild) * np.eye(len(wild))
    excess, axes = linalg.eigh(wild - studio, metric)
    return (metric @ axes * np.sqrt(np.maximum(excess, 0))).T


def _misfitted(pairs: Pairs, errors: np.ndarray, rng: np.random.Generator) -> Pairs:
    return replace(pairs, shapes=pairs.shapes + rng.normal(size=pairs.shapes.shape) @ errors)


def learn_statistics(known: Examples) -> Statistics:
    return Statistics(_of_residuals(known), _of_warps(known))


def _of_residuals(known: Examples) -> Contrast:
    seen = known.pairs.seen[:, None, :, None] + 1e-6
    mean = (known.pairs.jets * seen).sum(0).mean(0) / seen.sum(0)[0]
    faces = departures(known.pairs, mean)
    basis = randomized_svd(
        faces[known.is_same, 0], min(_N_COMPONENTS, known.is_same.sum()), n_iter=2, random_state=0
    )[2]
    same, different = _covariances((faces[:, 1] - faces[:, 0]) @ basis.T, known)
    return learn_contrast(mean, basis, same, different, _N_RESIDUAL_AXES, _RESIDUAL_DOUBT, _RESIDUAL_RIDGE)


def _of_warps(known: Examples) -> Contrast:
    """One person's warps are those that were seen, and the head model's expressions besides."""
    model, shapes, everywhere = default_model(), known.pairs.shapes, np.ones((SIDE, SIDE), np.float32)
    moves = [mean_raster(model).interpolate(each[:, :2] * [1, -1]) for each in model.shape.surface.expression]
    expressions = np.array([shape_vector(each, everywhere) for each in moves])
    # A photo says nothing of a face's size or place.
    places = lattice(SIDE, SIDE) - (SIDE - 1) / 2
    framings = np.array([shape_vector(each, everywhere) for each in (places, np.ones_like(places))])
    basis = linalg.null_space(framings).T
    warps, wild = known.warps @ basis.T, ~known.is_same & known.is_portrait
    same, different = _covariances(warps, known)
    same += _EXPRESSION_VARIANCE * (basis @ expressions.T) @ (expressions @ basis.T)
    # A fit takes part of a nod for shape. Nobody nods in the studio, but the portraits show by how much.
    same += _covariance(known.turns[wild] @ np.linalg.lstsq(known.turns[wild], warps[wild])[0])
    different += _covariance(warps[~known.is_same & ~known.is_portrait])
    return learn_contrast(shapes.mean((0, 1)), basis, same, different, _N_WARP_AXES, _WARP_DOUBT, _WARP_RIDGE)


def _covariances(differences: np.ndarray, known: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Of one person, from both sets alike; and of two, from the many portraits."""
    of_poses, of_light = (
        _covariance(differences[known.is_same & own]) for own in (~known.is_portrait, known.is_portrait)
    )
    return of_poses + of_light, _covariance(differences[~known.is_same & known.is_portrait])


def _covariance(differences: np.ndarray) -> np.ndarray:
    return differences.T @ differences / len(differences)
