"""What tracking gives: one face, in the frames that show it."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from recovery_engine.geometry.window import Window
from recovery_engine.io.video import Frame
from recovery_engine.perception.networks import Detection

OFFERED = 8
MAX_FRAMES = 7500
"""Five minutes. A face that stays for longer goes on in a new track, so that memory does not grow."""
# The face network takes a face of this size, so a larger one is no better.
_LARGEST_USEFUL_PX = 112
# A detector that is a tenth less sure costs as much as a face that is half as large.
_SCORE_POWER, _UNDETECTED_SCORE, _CROWDED_MERIT = 6, 0.4, 0.25


class End(StrEnum):
    """Why a track starts or stops where it does."""

    VIDEO = "video"
    STRETCH = "stretch"
    LIMIT = "limit"
    LOST = "lost"
    CROWDED = "crowded"
    CUT = "cut"
    CHANGED = "changed"


@dataclass(frozen=True, slots=True)
class Sighting:
    frame: int
    seconds: float | None
    box: Detection
    """Its score is 0 where the detector did not place it."""
    is_crowded: bool = False
    """Another face is close enough to be in the box."""

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> "Sighting":
        box = Detection(row["x"], row["y"], row["size"], row["roll"], row["score"])
        return cls(row["frame"], row["seconds"], box, row.get("is_crowded", False))

    def as_json(self) -> dict[str, Any]:
        box = {name: round(float(value), 3) for name, value in vars(self.box).items()}
        return {"frame": self.frame, "seconds": self.seconds, **box, "is_crowded": self.is_crowded}

    @property
    def merit(self) -> float:
        """By the detector's confidence, which falls with blur, noise, a turn and a covering alike."""
        worth = max(self.box.score, _UNDETECTED_SCORE) ** _SCORE_POWER
        return worth * min(self.box.size, _LARGEST_USEFUL_PX) * (_CROWDED_MERIT if self.is_crowded else 1)


@dataclass(frozen=True)
class Track:
    sightings: list[Sighting]
    """In the order of the frames."""
    ends: tuple[End, End]
    thumbnail: tuple[Sighting, np.ndarray] | None = None
    """One of its best sightings with the head in it, which saves seeking that frame again."""


def best_of(sightings: Sequence[Sighting], count: int = OFFERED) -> list[Sighting]:
    """The best first, and spread out, since neighbouring frames show the same."""
    gap, chosen = max(1, len(sightings) // (4 * count)), list[Sighting]()
    for each in sorted(sightings, key=lambda each: -each.merit):
        if all(abs(each.frame - other.frame) >= gap for other in chosen):
            chosen.append(each)
        if len(chosen) == count:
            break
    return chosen


def spread_over(sightings: Sequence[Sighting], count: int) -> list[Sighting]:
    """The best of each of so many equal stretches, in their order."""
    edges = np.unique(np.linspace(0, len(sightings), count + 1).round().astype(int)).tolist()
    return [max(sightings[a:b], key=lambda each: each.merit) for a, b in itertools.pairwise(edges)]


def interpolated(before: Sighting, after: Sighting, frames: Sequence[Frame]) -> Iterator[Sighting]:
    first, last = (np.array([each.box.x, each.box.y, each.box.size]) for each in (before, after))
    for frame in frames:
        x, y, size = first + (last - first) * (frame.number - before.frame) / (after.frame - before.frame)
        yield Sighting(
            frame.number, frame.seconds, Detection(x, y, size, after.box.roll, 0.0), after.is_crowded
        )


def apart(first: Window, second: Window) -> float:
    """In sides of the larger box."""
    return float(np.hypot(first.x - second.x, first.y - second.y) / max(first.size, second.size))
