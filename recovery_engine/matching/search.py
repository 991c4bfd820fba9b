"""An exact search of a gallery, and what may be said of each score."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recovery_engine.matching.calibration import Calibration, Rate
from recovery_engine.matching.matchers import Probe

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
        while True:
            rows = (
                np.argpartition(scores, -n_rows)[-n_rows:] if n_rows < len(scores) else np.arange(len(scores))
            )
            rows = rows[np.lexsort((rows, -scores[rows]))]
            firsts = np.sort(np.unique(self.people[rows], return_index=True)[1])
            if len(firsts) >= top or len(rows) == len(scores):
                return [(int(row), float(scores[row])) for row in rows[firsts[:top]]]
            n_rows *= 8


@dataclass(frozen=True)
class Lead:
    row: int
    score: float
    rate: Rate | None
    decision: Decision


def search(probe: Probe, gallery: Gallery, calibration: Calibration, top: int) -> list[Lead]:
    """The `top` people, whatever the decision. A score with no known error rate is never a candidate."""
    leads, scores = [], probe.scores(gallery.templates)
    for row, score in gallery.best(scores, top):
        rate = calibration.rate(score, probe.quality.condition, scores)
        if rate is None or probe.quality.why_unsuitable:
            leads.append(Lead(row, score, None, Decision.UNSUITABLE))
        else:
            leads.append(
                Lead(
                    row,
                    score,
                    rate,
                    Decision.CANDIDATE if rate.value <= FALSE_ALARMS else Decision.NO_CANDIDATE,
                )
            )
    return leads
