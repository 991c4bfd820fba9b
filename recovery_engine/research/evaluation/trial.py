"""What every protocol shares: the settings under test, the walk over photos, and common measures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.geometry.fields import resize
from recovery_engine.geometry.window import Window
from recovery_engine.inputs import Source, View
from recovery_engine.io.scans import Scan
from recovery_engine.model import colour
from recovery_engine.model.face_model import FaceModel
from recovery_engine.model.lattice import SIDE
from recovery_engine.pipeline.result import Result
from recovery_engine.pipeline.stages import recover
from recovery_engine.research.training.progress import Progress, silent
from recovery_engine.settings import MatcherName, Settings

TILE = 200
N_SHOWN = 30
"""Faces on a contact sheet."""

Item = TypeVar("Item")


@dataclass(frozen=True)
class Trial:
    folder: Path
    model: FaceModel
    settings: Settings
    limit: int | None = None
    """How many items of each kind to take. Each protocol has its own default."""
    progress: Progress = silent
    on_failure: Callable[[str], None] = lambda message: None
    matcher: MatcherName = MatcherName.DEFAULT
    model_file: Path | None = None
    """Where `model` came from, for the protocols that run in several processes."""

    def each(self, name: str, items: Sequence[Item], default_limit: int | None = None) -> Iterator[Item]:
        if not items:
            raise InputError(f"{self.folder} holds no {name}.")
        chosen = items[: self.limit or default_limit]
        advance = self.progress(name[0].upper() + name[1:], len(chosen))
        for item in chosen:
            yield item
            advance()

    def recover(
        self, source: Source | View | Scan | Sequence[Source], name: object = "", **changes: bool
    ) -> Result | None:
        """None, and a message, where recovery fails."""
        try:
            return recover(source, settings=replace(self.settings, **changes), model=self.model)  # type: ignore[arg-type]
        except InputError as error:
            self.on_failure(f"{name or source}: {error}")
            return None

    def some(self, measured: Sequence[Item]) -> Sequence[Item]:
        if not measured:
            raise InputError(f"No face in {self.folder} could be measured.")
        return measured


def psnr(picture: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
    """Decibels between (..., 3) 8-bit values, where (...) `weight` counts them."""
    error = np.average(((picture.astype(np.float32) - truth) ** 2).mean(-1), weights=weight)
    return float(10 * np.log10(255**2 / max(error, 1e-2)))


def on_grid(result: Result) -> np.ndarray:
    """(n, 3) RGB of the finished texture."""
    return result.model.topology.from_picture(resize(result.surface.atlas.astype(np.float32), SIDE, SIDE))


def luma(rgb: np.ndarray) -> np.ndarray:
    return 255 * colour.to_ycc(rgb)[..., 0]


def face_tile(result: Result, picture: np.ndarray | None = None) -> np.ndarray:
    """The face of a result's photo, or the same part of another picture of that frame at any size."""
    photo = result.photos[0]
    picture = photo.image if picture is None else picture
    zoom, face = len(picture) / len(photo.image), photo.face
    return Window((face.x + 0.5) * zoom - 0.5, (face.y + 0.5) * zoom - 0.5, 1.6 * face.size * zoom).cut(
        picture, TILE
    )
