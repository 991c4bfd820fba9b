"""Puts a score on the scale of strangers who look like the probe, in photos as poor as these two.

It is a learnt S-norm: the strangers' mean and the logarithm of their spread are each bilinear in the
traits of the two photos. So a search is still one product with the templates, and one correction.
"""

from dataclasses import dataclass, replace

import numpy as np

from recovery_engine.matching.cohort import Cohort, Traits, nearest
from recovery_engine.matching.conditions import Condition, ProbeQuality
from recovery_engine.matching.fusion import Fusion
from recovery_engine.matching.interface import LinearProbe

N_TRAITS = 2
"""A template ends in its crowding and its loss."""


def as_template(views: np.ndarray, traits: Traits) -> np.ndarray:
    return np.r_[views.ravel(), traits.damage, traits.crowding, traits.loss].astype(np.float32)


def from_template(template: np.ndarray, dimension: int) -> tuple[np.ndarray, Traits]:
    *views, damage = template[:-N_TRAITS].reshape(-1, dimension)
    return np.array(views), Traits(float(template[-2]), float(template[-1]), damage)


@dataclass(frozen=True)
class Query:
    """A probe before it is normalised."""

    vector: np.ndarray
    offset: float
    terms: np.ndarray
    """What the strangers' scores depend on, on the probe's side."""
    damage: np.ndarray
    quality: ProbeQuality
    original: np.ndarray

    @classmethod
    def of(
        cls, views: np.ndarray, quality: ProbeQuality, traits: Traits, fusion: Fusion, cohort: Cohort
    ) -> "Query":
        quality = replace(quality, loss=traits.loss)
        vector, offset = fusion.query(views, quality)
        is_in = [each is quality.condition for each in Condition]
        terms = np.r_[1, nearest(cohort.centres @ vector) + offset, traits.crowding, traits.loss, is_in]
        return cls(vector, offset, terms, traits.damage, quality, views[0])


@dataclass(frozen=True)
class Normalisation:
    mean: np.ndarray
    """(terms, 4) for a constant, the reference's traits, and the product of the two photos' damage."""
    log_spread: np.ndarray
    """(terms, 3) for a constant and the reference's traits."""

    def probe(self, query: Query) -> LinearProbe:
        (constant, *of_traits, of_damage), log_spread = query.terms @ self.mean, query.terms @ self.log_spread
        vector = np.r_[query.vector, -of_damage * query.damage, np.negative(of_traits)]
        scale = np.exp(-log_spread[0])
        return LinearProbe(
            (vector * scale).astype(np.float32),
            (query.offset - constant) * scale,
            query.quality,
            query.original,
            log_spread[1:].astype(np.float32),
        )
