"""What every matcher offers: a template for a reference, and for a probe a way to score templates."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from recovery_engine.inputs import View
from recovery_engine.matching.conditions import ProbeQuality
from recovery_engine.settings import MatcherName


class Probe(Protocol):
    @property
    def quality(self) -> ProbeQuality: ...

    def scores(self, templates: np.ndarray) -> np.ndarray:
        """Against (n, d) templates. Higher is more alike."""

    def normalised_scores(self, templates: np.ndarray) -> np.ndarray:
        """On the scale of the matcher's error rates."""

    def original_scores(self, templates: np.ndarray) -> np.ndarray | None:
        """Of the two photos as they are, where the matcher has that second opinion."""


class Matcher(Protocol):
    @property
    def name(self) -> MatcherName: ...

    @property
    def template_key(self) -> str:
        """Names all that a template depends on. Templates of two keys are never mixed."""

    @property
    def score_key(self) -> str:
        """Names all that a score depends on. A calibration holds for one key."""

    @property
    def caution(self) -> str | None:
        """What every result of this matcher must say."""

    def template(self, view: View) -> np.ndarray: ...

    def probe(self, view: View) -> Probe: ...


@dataclass(frozen=True)
class LinearProbe:
    """Its score is one product with a template, so a search is exact and quick."""

    query: np.ndarray
    offset: float
    quality: ProbeQuality
    original: np.ndarray | None = None
    """The query for a template's first entries, which are of the reference as it is."""

    def scores(self, templates: np.ndarray) -> np.ndarray:
        return templates @ self.query + np.float32(self.offset)

    def normalised_scores(self, templates: np.ndarray) -> np.ndarray:
        return self.scores(templates)

    def original_scores(self, templates: np.ndarray) -> np.ndarray | None:
        return None if self.original is None else templates[..., : len(self.original)] @ self.original


@runtime_checkable
class SelfSearching(Protocol):
    """A matcher that can search a gallery for the gallery's own photos, without reading them again."""

    @property
    def has_rates(self) -> bool: ...

    def probe_from(self, template: np.ndarray) -> LinearProbe: ...
