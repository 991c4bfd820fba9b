"""An exact search of a gallery, and what may be said of each score."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recovery_engine.matching.calibration import Calibration, Rate
from recovery_engine.matching.conditions import Condition
from recovery_engine.matching.interface import Probe

FALSE_ALARMS = 0.01
"""The share of searches for someone who is not in the gallery that may return a candidate."""


class Decision(StrEnum):
    CANDIDATE = "candidate"
    NO_CANDIDATE = "no candidate"
    UNSUITABLE = "unsuitable"


@dataclass(frozen=True)
class Gallery:
    templates: np.ndarray
    """(n, d), all of one matcher."""
    people: np.ndarray
    """(n,) numbers, equal for photos of one person."""

    def best(self, scores: np.ndarray, top: int) -> list[tuple[int, float]]:
        """The row and score of the best photo of each of the `top` people, the best first."""
        n_rows = 4 * top
        while n_rows < len(scores):
            if len(rows := self._ranked(np.argpartition(scores, -n_rows)[-n_rows:], scores)) >= top:
                break
            n_rows *= 8
        else:
            rows = self._ranked(np.arange(len(scores)), scores)
        return [(int(row), float(scores[row])) for row in rows[:top]]

    def standings(self, scores: np.ndarray, rows: list[int]) -> list[tuple[int, float]]:
        """The rank, from 1, and the best score of the person of each of `rows`."""
        ranked = self._ranked(np.flatnonzero(scores >= scores[rows].min(initial=np.inf)), scores)
        places = [int((self.people[ranked] == self.people[row]).argmax()) for row in rows]
        return [(place + 1, float(scores[ranked[place]])) for place in places]

    def _ranked(self, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Each person's best of `rows`, the best first."""
        rows = rows[np.lexsort((rows, -scores[rows]))]
        return rows[np.sort(np.unique(self.people[rows], return_index=True)[1])]


@dataclass(frozen=True)
class Lead:
    row: int
    score: float
    rate: Rate | None
    decision: Decision
    original_rank: int | None
    original_score: float | None
    """Of the same person by the two photos as they are. None for a matcher with no such second opinion."""


def why_no_decision(calibration: Calibration, condition: Condition, n_templates: int) -> str:
    """Empty if the rates allow one. In too large a gallery even the person's own photo could not pass."""
    if (curve := calibration.curves.get(condition)) is None:
        return f"The calibration in use has no error rates for a face in this condition ({condition})."
    if -np.expm1(n_templates * np.log1p(-curve.rate(np.inf))) > FALSE_ALARMS:
        return (
            f"The calibration in use has too few comparisons for this condition ({condition}) to tell any "
            f"score from chance in a gallery of {n_templates:,} photos."
        )
    return ""


def search(probe: Probe, gallery: Gallery, calibration: Calibration, top: int) -> list[Lead]:
    """The `top` people, whatever the decision. A score with no known error rate is never a candidate."""
    scores, originals = probe.scores(gallery.templates), probe.original_scores(gallery.templates)
    best, leads = gallery.best(scores, top), []
    rows = [row for row, _ in best]
    standings = [(None, None)] * len(rows) if originals is None else gallery.standings(originals, rows)
    cause = probe.quality.why_unsuitable or why_no_decision(calibration, probe.quality.condition, len(scores))
    for (row, score), (rank, original) in zip(best, standings, strict=True):
        rate = calibration.rate(score, probe.quality.condition, scores)
        if rate is None or cause:
            rate, decision = None, Decision.UNSUITABLE
        else:
            decision = Decision.CANDIDATE if rate.value <= FALSE_ALARMS else Decision.NO_CANDIDATE
        leads.append(Lead(row, score, rate, decision, rank, original))
    return leads
