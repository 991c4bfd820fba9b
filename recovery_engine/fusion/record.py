"""How an integrated picture was made: its frames, and where it lies in each."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.tracks import Sighting

_SOLVED_PX, _MOST_SOLVED_ZOOM = 90, 3
_REGISTERED = "The frames were registered through the mean head's depth"


@dataclass(frozen=True)
class IntegrationRecord:
    reference: Sighting
    """The frame whose pose the picture has."""
    used: list[Sighting]
    rejected: list[Sighting]
    """They are turned, covered or blurred otherwise, or repeat another frame."""
    affines: dict[int, np.ndarray]
    """For each used frame, (2, 3) from the picture's pixels to the frame's. It holds on the face alone."""
    origin: tuple[int, int]
    """The reference frame's pixel at the picture's top left corner."""
    zoom: float
    """The picture's pixels to one of the frame's: as many as the frames together resolve."""
    independence: float
    """From 0, where a codec carries one frame's errors into the next, to 1, where each has its own noise."""
    yaw: float | None
    samples: list[Sighting]
    """Spread over the whole track. A search reads them beside the picture."""

    @property
    def face(self) -> Detection:
        box = self.reference.box
        x, y = ((np.array([box.x, box.y]) - self.origin + 0.5) * self.zoom - 0.5).tolist()
        return Detection(x, y, box.size * self.zoom, box.roll, box.score)

    @property
    def method(self) -> str:
        if len(self.used) == 1:
            return "It is a part of one frame"
        if solved_zoom(self.reference.box) == 1:
            return f"{_REGISTERED} and by optical flow, and averaged by weight"
        return f"{_REGISTERED}, averaged by weight, and deblurred by a Wiener filter"

    def part_of(self, frame: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """What a picture of this width and height covers of its reference frame."""
        (left, top), (width, height) = self.origin, (round(side / self.zoom) for side in size)
        return np.ascontiguousarray(frame[top : top + height, left : left + width])

    def statement(self, video_sha256: str) -> str:
        frames = frames_named([each.frame for each in self.used])
        return (
            f"Integrated from {frames} of the video with SHA-256 {video_sha256}, in the pose of frame "
            f"{self.reference.frame}. {self.method}. No pixel comes from a model of faces."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "reference": self.reference.as_json(),
            "used": [each.as_json() | {"affine": self.affines[each.frame].tolist()} for each in self.used],
            "rejected": [each.as_json() for each in self.rejected],
            "samples": [each.as_json() for each in self.samples],
            "origin": list(self.origin),
            "zoom": self.zoom,
            "independence": self.independence,
            "yaw": self.yaw,
        }

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> "IntegrationRecord":
        used, rejected, samples = (
            [Sighting.from_json(each) for each in row[name]] for name in ("used", "rejected", "samples")
        )
        affines = {each["frame"]: np.array(each["affine"]) for each in row["used"]}
        measured = tuple(row["origin"]), row["zoom"], row["independence"], row["yaw"]
        return cls(Sighting.from_json(row["reference"]), used, rejected, affines, *measured, samples)


def solved_zoom(box: Detection) -> int:
    """The points to a pixel at which a face is solved for."""
    return min(max(round(_SOLVED_PX / box.size), 1), _MOST_SOLVED_ZOOM)


def frames_named(frames: Collection[int]) -> str:
    return f"frame{'s' * (len(frames) > 1)} {runs_of(frames)}"


def runs_of(frames: Iterable[int]) -> str:
    """Such as "3 to 9, 12, 14 to 20"."""
    groups = itertools.groupby(enumerate(sorted(set(frames))), lambda pair: pair[1] - pair[0])
    runs = ([frame for _, frame in group] for _, group in groups)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
