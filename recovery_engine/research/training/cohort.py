"""Learns the cohort's statistics, and from them how much of a photo's template is damage."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from recovery_engine.matching.cohort import Cohort
from recovery_engine.research.training.matching_samples import Sample

# A centre of fewer people could stand for one of them.
FEWEST_IN_CENTRE = 10
_USUAL_IN_CENTRE = 30


def learn_cohorts(
    samples: Sequence[Sample], people: np.ndarray, folds: np.ndarray, n_folds: int
) -> list[Cohort]:
    """One without each fold, and last the one of all samples. `people` and `folds` go with the samples."""
    chosen = [np.flatnonzero(folds != fold).tolist() for fold in range(n_folds + 1)]
    cohorts = [_statistics([samples[n] for n in rows], people[rows]) for rows in chosen]
    cues = np.array([cohorts[fold].cues(each.probe) for each, fold in zip(samples, folds, strict=True)])
    weights = _weights(samples, cues)
    return [replace(each, weights=weights) for each in cohorts]


def _statistics(samples: Sequence[Sample], people: np.ndarray) -> Cohort:
    plain = [n for n, each in enumerate(samples) if each.reference and not each.order.kind]
    spoilt = [n for n, each in enumerate(samples) if each.order.kind]
    references = [each for n in plain if (each := samples[n].reference)]
    both = np.array([[each.views[0] for each in references], [each.upturned for each in references]])
    return Cohort(
        _centres(np.array([each.views.ravel() for each in references]), people[plain]),
        _centres(np.array([samples[n].probe.views[0] for n in spoilt]), people[spoilt]),
        both.mean(1),
        np.array([_whitening(rows) for rows in both]),
        np.empty(0),
    )


def _centres(rows: np.ndarray, people: np.ndarray) -> np.ndarray:
    clusters = KMeans(max(len(rows) // _USUAL_IN_CENTRE, 1), n_init=1, max_iter=20, random_state=0).fit(rows)
    n_people = np.bincount(np.unique([clusters.labels_, people], axis=1)[0], minlength=clusters.n_clusters)
    return clusters.cluster_centers_[n_people >= FEWEST_IN_CENTRE]


def _whitening(rows: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(np.cov(rows, rowvar=False))
    return axes / np.sqrt(variances + 0.01 * variances.mean())


def _weights(samples: Sequence[Sample], cues: np.ndarray) -> np.ndarray:
    """A photo's true loss is 1 less its likeness to the same photo unspoilt."""
    whole = {each.order.photo: each.probe.views[0] for each in samples if not each.order.kind}
    known = [each for each in samples if each.order.photo in whole]
    cues = cues[[each.order.photo in whole for each in samples]]
    loss = np.clip([1 - each.probe.views[0] @ whole[each.order.photo] for each in known], 0, 1)
    mean, spread = cues.mean(0), cues.std(0) + 1e-9
    fitted = LogisticRegression().fit(
        np.tile((cues - mean) / spread, (2, 1)), np.repeat([1, 0], len(loss)), np.r_[loss, 1 - loss]
    )
    slopes = fitted.coef_[0] / spread
    return np.r_[slopes, fitted.intercept_ - slopes @ mean]
