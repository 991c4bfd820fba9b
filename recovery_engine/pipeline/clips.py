"""A clip as the input of a recovery: its best frame, and an integrated picture for each pose."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from recovery_engine.fusion.clip import open_clip
from recovery_engine.fusion.integration import Integration
from recovery_engine.fusion.record import frames_named
from recovery_engine.inputs import View
from recovery_engine.io.images import encode_original

# The frame gives the result its pose and its landmarks. Its colours are in the integrated picture already.
_FRAME_WEIGHT = 0.5


@dataclass(frozen=True)
class Footage:
    """What a recovery took from one clip."""

    sha256: str
    faces_found: int
    integrations: list[Integration]
    best_frame: np.ndarray

    def views(self, view: View) -> list[View]:
        """In place of the one of the clip."""
        main = self.integrations[0].record
        frame = replace(view, source=self.best_frame, face=main.reference.box)
        others = [View(each.image, each.record.face) for each in self.integrations]
        return [replace(frame, weight=_FRAME_WEIGHT), *others] if len(main.used) > 1 else [frame, *others[1:]]

    @property
    def frames(self) -> list[int]:
        return sorted({each.frame for one in self.integrations for each in one.record.used})

    @property
    def note(self) -> str:
        best, n_poses = self.integrations[0].record.reference.frame, len(self.integrations)
        poses = f" in {n_poses} poses" * (n_poses > 1)
        return f"Made from {frames_named(self.frames)} of a video{poses}. The best is frame {best}."

    def summary(self) -> dict[str, Any]:
        return {"sha256": self.sha256, "integrations": [each.record.as_json() for each in self.integrations]}

    def integrated_png(self) -> bytes:
        main = self.integrations[0]
        return encode_original(main.enlarged, main.record.statement(self.sha256))


def read_footage(view: View) -> Footage:
    with open_clip(Path(str(view.source)), view.face if isinstance(view.face, int) else 1) as clip:
        best = next(clip.read([clip.integration.record.reference.frame]))
        return Footage(clip.sha256, clip.faces_found, clip.integrations, best.image)
