"""Learns how strangers of one group score, from the traits of the two photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import GammaRegressor, Ridge

from recovery_engine.matching.normalisation import Normalisation, Query

_MOST_PAIRS = 6000  # of each sort, in each group
# Pairs that are spoilt alike are few, and the ones that go most wrong: most of all in one studio, where
# the damage falls alike on every face.
_WEIGHT_OF_ALIKE, _WEIGHT_IN_STUDIO = 3, 24
# The regression gives the usual harm of shared damage, and a false match comes of the worst. With this
# margin, the training studio's spoilt strangers pass no more often than ordinary ones.
_DAMAGE_MARGIN = 3


@dataclass(frozen=True)
class Block:
    """The probes and references of one group. Each matrix is (probes, references)."""

    queries: Sequence[Query]
    templates: np.ndarray
    is_stranger: np.ndarray
    is_alike: np.ndarray
    """Both were degraded or spoilt, and in the same way."""
    is_studio: bool


def learn_normalisation(blocks: Sequence[Block]) -> Normalisation:
    rng, drawn = np.random.default_rng(0), list[tuple[np.ndarray, ...]]()
    for block in blocks:
        weight = _WEIGHT_IN_STUDIO if block.is_studio else _WEIGHT_OF_ALIKE
        drawn += _pairs(block, block.is_stranger & ~block.is_alike, 1, rng)
        drawn += _pairs(block, block.is_stranger & block.is_alike, weight, rng)
    scores, products, weights = map(np.concatenate, zip(*drawn, strict=True))
    # Shared damage counts the same for every probe, so that the margin holds for probes unlike any here.
    is_free = np.ones(products.shape[1:], bool)
    is_free[1:, -1] = False
    design = products[:, is_free]
    mean = Ridge(10, fit_intercept=False).fit(design, scores, weights)
    # The variance of a normal distribution is what a gamma regression of its squares estimates.
    variance = GammaRegressor(alpha=1e-4, fit_intercept=False, solver="newton-cholesky")
    variance.fit(design, (scores - mean.predict(design)) ** 2 + 1e-6, weights)
    learnt = Normalisation(*np.zeros((2, *is_free.shape)))
    learnt.mean[is_free], learnt.log_spread[is_free] = mean.coef_, variance.coef_ / 2
    learnt.mean[0, -1] *= _DAMAGE_MARGIN
    return learnt


def _pairs(
    block: Block, among: np.ndarray, weight: float, rng: np.random.Generator
) -> list[tuple[np.ndarray, ...]]:
    """For each probe: some of these pairs' scores, the products of their terms and sides, and weights."""
    chosen, found = (
        among & (rng.random(among.shape) * among.sum() < _MOST_PAIRS),
        list[tuple[np.ndarray, ...]](),
    )
    for query, columns in zip(block.queries, chosen, strict=True):
        templates = block.templates[columns]
        products = query.terms[:, None] * query.sides(templates)[:, None]
        found.append((query.linear.scores(templates), products, np.full(len(templates), weight)))
    return found
