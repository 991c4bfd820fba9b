"""Learns how strangers of one group score, from the traits of the two photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import GammaRegressor, Ridge

from recovery_engine.matching.normalisation import N_TRAITS, Normalisation, Query

_MOST_PAIRS = 12_000  # of each sort, in each group
# Pairs that are spoilt alike are few, and the ones that go most wrong.
_WEIGHT_OF_ALIKE = 3
# The regression gives the usual harm of shared damage, and a false match comes of the worst. With this
# margin, searches among the training studio's spoilt photos gave 1.1% false alarms, and without it 3.4%.
_DAMAGE_MARGIN = 1.5


@dataclass(frozen=True)
class Block:
    """The probes and references of one group. Each matrix is (probes, references)."""

    queries: Sequence[Query]
    templates: np.ndarray
    is_stranger: np.ndarray
    is_alike: np.ndarray
    """Both were degraded or spoilt, and in the same way."""


def learn_normalisation(blocks: Sequence[Block]) -> Normalisation:
    rng = np.random.default_rng(0)
    drawn = [
        _pairs(block, block.is_stranger & (block.is_alike == alike), weight, rng)
        for block in blocks
        for alike, weight in ((False, 1), (True, _WEIGHT_OF_ALIKE))
    ]
    scores, terms, sides, weights = map(np.concatenate, zip(*drawn, strict=True))
    products = terms[:, :, None] * sides[:, None]
    design = products.reshape(len(scores), -1)
    mean = Ridge(10, fit_intercept=False).fit(design, scores, weights)
    # The variance of a normal distribution is what a gamma regression of its squares estimates.
    squares, design = (scores - mean.predict(design)) ** 2 + 1e-6, products[..., :-1].reshape(len(scores), -1)
    variance = GammaRegressor(alpha=1e-4, fit_intercept=False, solver="newton-cholesky")
    variance.fit(design, squares, weights)
    of_mean, of_variance = (each.coef_.reshape(terms.shape[1], -1) for each in (mean, variance))
    of_mean[:, -1] *= _DAMAGE_MARGIN
    return Normalisation(of_mean, of_variance / 2)


def _pairs(
    block: Block, among: np.ndarray, weight: float, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Their scores, the probes' terms, the references' side of the mean, and their weights."""
    rows, columns = np.unravel_index(rng.permutation(np.flatnonzero(among))[:_MOST_PAIRS], among.shape)
    vectors, offsets, terms, damage = (
        np.array([getattr(each, part) for each in block.queries])[rows]
        for part in ("vector", "offset", "terms", "damage")
    )
    views, spoilt, traits = np.split(block.templates[columns], [vectors.shape[1], -N_TRAITS], axis=1)
    sides = np.c_[np.ones(len(rows)), traits, (damage * spoilt).sum(1)]
    return (vectors * views).sum(1) + offsets, terms, sides, np.full(len(rows), weight)
