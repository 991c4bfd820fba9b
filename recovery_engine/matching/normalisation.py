"""Puts a score on the scale of strangers who look like the probe, in photos as poor as these two.

It is a learnt S-norm: the strangers' mean, and the logarithm of their spread, are each linear in terms of
the two photos. Error rates are measured on that scale. People are still ranked by the score itself, since
allowing for the worst case puts the right person first less often.
"""

from dataclasses import dataclass, replace

import numpy as np

from recovery_engine.matching.cohort import Cohort, Traits, nearest
from recovery_engine.matching.conditions import Condition, ProbeQuality
from recovery_engine.matching.fusion import Fusion
from recovery_engine.matching.interface import LinearProbe

N_TRAITS = 2
"""A template ends in its crowding and its loss."""
# Three in four pairs of ordinary strangers are less alike than this when upside down.
_USUAL_LIKENESS = 0.1
# From this loss on, shared damage counts in full. Chosen on the spoilt training photos.
_FULL_LOSS = 0.25


def as_template(views: np.ndarray, traits: Traits) -> np.ndarray:
    return np.r_[views.ravel(), traits.damage, traits.crowding, traits.loss].astype(np.float32)


def from_template(template: np.ndarray, dimension: int) -> tuple[np.ndarray, Traits]:
    *views, damage = template[:-N_TRAITS].reshape(-1, dimension)
    return np.array(views), Traits(float(template[-2]), float(template[-1]), damage)


@dataclass(frozen=True)
class Query:
    """A probe, with what its strangers' scores depend on."""

    linear: LinearProbe
    traits: Traits
    terms: np.ndarray

    @classmethod
    def of(
        cls, views: np.ndarray, quality: ProbeQuality, traits: Traits, fusion: Fusion, cohort: Cohort
    ) -> "Query":
        quality = replace(quality, loss=traits.loss)
        vector, offset = fusion.query(views, quality)
        is_in = [each is quality.condition for each in Condition]
        terms = np.r_[1, nearest(cohort.centres @ vector) + offset, traits.crowding, traits.loss, is_in]
        padded = np.pad(vector, (0, len(traits.damage) + N_TRAITS))
        return cls(LinearProbe(padded, offset, quality, views[0]), traits, terms)

    def sides(self, templates: np.ndarray) -> np.ndarray:
        """(n, 4): a constant, each reference's traits, and how far it is spoilt as the probe is."""
        likeness = templates[:, -N_TRAITS - len(self.traits.damage) : -N_TRAITS] @ self.traits.damage
        # Two photos share no more damage than the better one has.
        least_loss = np.minimum(templates[:, -1], min(self.traits.loss, _FULL_LOSS))
        shared = np.maximum(likeness - _USUAL_LIKENESS, 0) * least_loss
        return np.c_[np.ones(len(templates)), templates[:, -N_TRAITS:], shared]


@dataclass(frozen=True)
class Normalisation:
    mean: np.ndarray
    log_spread: np.ndarray
    """Each is (terms, sides)."""

    def probe(self, query: Query) -> "NormalisedProbe":
        return NormalisedProbe(**vars(query.linear), source=query, normalisation=self)


@dataclass(frozen=True, kw_only=True)
class NormalisedProbe(LinearProbe):
    source: Query
    normalisation: Normalisation

    def normalised_scores(self, templates: np.ndarray) -> np.ndarray:
        sides, terms = self.source.sides(templates), self.source.terms
        mean, log_spread = (sides @ (terms @ each) for each in vars(self.normalisation).values())
        return (self.scores(templates) - mean) * np.exp(-log_spread)
