"""What every matcher offers: a template for a reference, and for a probe a way to score templates."""

from collections.abc import Sequence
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


@runtime_checkable
class SelfSearching(Protocol):
    """A matcher that can search a gallery for the gallery's own photos, without reading them again."""

    @property
    def has_rates(self) -> bool: ...

    def cross_scores(self, probes: np.ndarray, templates: np.ndarray) -> np.ndarray:
        """(m, n), with m templates as the probes."""


@dataclass(frozen=True)
class LinearProbe:
    """Its score is one product with a template, so a search is exact and quick."""

    query: np.ndarray
    offset: float
    quality: ProbeQuality
    original: np.ndarray | None = None
    """The query for a template's first entries, which are of the reference as it is."""
    log_spread: np.ndarray | None = None
    """Its product with a template's last entries is the logarithm of what that score is divided by."""

    def scores(self, templates: np.ndarray) -> np.ndarray:
        return _scores(self.query, np.float32(self.offset), self.log_spread, templates)

    def original_scores(self, templates: np.ndarray) -> np.ndarray | None:
        return None if self.original is None else templates[..., : len(self.original)] @ self.original


def all_scores(probes: Sequence[LinearProbe], templates: np.ndarray) -> np.ndarray:
    """(probes, templates), in one pass over the templates."""
    queries, offsets = (
        np.array([getattr(each, part) for each in probes], np.float32) for part in ("query", "offset")
    )
    spreads = None if probes[0].log_spread is None else np.array([each.log_spread for each in probes])
    return _scores(queries, offsets[:, None], spreads, templates)


def _scores(
    query: np.ndarray, offset: np.ndarray | np.float32, log_spread: np.ndarray | None, templates: np.ndarray
) -> np.ndarray:
    scores = query @ templates.T + offset
    if log_spread is not None:
        scores *= np.exp(-log_spread @ templates[..., -log_spread.shape[-1] :].T)
    return scores
