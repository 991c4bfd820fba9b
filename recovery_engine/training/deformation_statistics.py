"""Learns how pairs of one person differ from pairs of two, for the `deformation` matcher."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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
from recovery_engine.training.deformation_samples import Kind, Sample
from recovery_engine.training.progress import Progress

# All chosen on the people who have several photos, relit, with half of them held out in turn.
_N_COMPONENTS, _N_RESIDUAL_AXES, _RESIDUAL_DOUBT, _RESIDUAL_RIDGE = 700, 300, 0.5, 0.1
_N_WARP_AXES, _WARP_DOUBT, _WARP_RIDGE = 10, 0.2, 0.003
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

    def where(self, chosen: np.ndarray) -> "Examples":
        pairs = Pairs(*(each[chosen] for each in vars(self.pairs).values()))
        return Examples(pairs, self.is_same[chosen], self.is_portrait[chosen], self.fold[chosen])


def examples(samples: Sequence[Sample], progress: Progress) -> Examples:
    chosen, batches = list(matches(samples, np.random.default_rng(0))), []
    advance = progress("Warping pairs", len(chosen))
    for probe, references in chosen:
        batches.append(vars(paired(probe.sketch, [each.sketch for each in references])).values())
        advance()
    labels = [
        (each.person == probe.person, probe.is_portrait, probe.fold) for probe, own in chosen for each in own
    ]
    pairs = Pairs(*map(np.concatenate, zip(*batches, strict=True)))
    return Examples(pairs, *map(np.array, zip(*labels, strict=True)))


def learn_matchers(known: Examples) -> tuple[Deformation, Deformation]:
    """From everybody, and from all but fold 0. The terms are weighed on people that they have not seen."""
    trials = [learn_statistics(known.where(known.fold != fold)) for fold in (0, 1)]
    unseen = [known.where((known.fold == fold) & ~known.is_portrait) for fold in (0, 1)]
    weighting = learn_weighting(
        np.concatenate([trial.terms(own.pairs) for trial, own in zip(trials, unseen, strict=True)]),
        np.concatenate([own.is_same for own in unseen]),
    )
    return Deformation(learn_statistics(known), weighting), Deformation(trials[0], weighting)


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
    same, different = _covariances((shapes[:, 1] - shapes[:, 0]) @ basis.T, known)
    added = _EXPRESSION_VARIANCE * (basis @ expressions.T) @ (expressions @ basis.T)
    return learn_contrast(
        shapes.mean((0, 1)), basis, same + added, different + added, _N_WARP_AXES, _WARP_DOUBT, _WARP_RIDGE
    )


def _covariances(differences: np.ndarray, known: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Of one person, from both sets alike; and of two, from the many portraits."""

    def covariance(chosen: np.ndarray) -> np.ndarray:
        return differences[chosen].T @ differences[chosen] / chosen.sum()

    of_poses, of_light = (covariance(known.is_same & own) for own in (~known.is_portrait, known.is_portrait))
    return of_poses + of_light, covariance(~known.is_same & known.is_portrait)
