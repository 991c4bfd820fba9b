"""Training faces, cut out at one scale with their landmarks, for the networks that work on a crop."""

import csv
import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import cv2
import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.geometry.window import Window
from recovery_engine.io.folders import find_photos
from recovery_engine.io.images import read_image
from recovery_engine.perception import crops
from recovery_engine.perception.annotation import annotate
from recovery_engine.perception.detection import find_plain_faces
from recovery_engine.pipeline.parallel import processes_for, spread
from recovery_engine.research.training.progress import Progress

SIDE, _MARGIN = 224, 1.5
_SURE = 0.8


class Cover(StrEnum):
    """What really hides some of a training face."""

    NONE = "none"
    SPECTACLES = "spectacles"
    SUNGLASSES = "sunglasses"
    UNSURE = "unsure"
    """Perhaps glasses of either kind."""
    OTHER = "other"
    """A hand, a microphone, a cup or a veil."""


@dataclass(frozen=True)
class Portrait:
    path: Path
    picture: np.ndarray
    """(SIDE, SIDE, 4) RGB, and 255 where that lies inside the photo."""
    points: np.ndarray
    """(468, 2) in the picture."""
    yaw: float
    frame: Window
    """Where the picture lies in the photo."""

    @property
    def cover(self) -> Cover:
        return Cover(self._label["cover"])

    @property
    def outline(self) -> np.ndarray | None:
        """(n, 2) in the picture, around its cover or the largest part of that. Most have none."""
        pixels = np.array(self._label["outline"].split(), float).reshape(-1, 2)
        return self.frame.from_photo(pixels) * SIDE - 0.5 if len(pixels) else None

    @property
    def window(self) -> Window:
        return crops.aligned_window(crops.five_points(self.points))

    @property
    def _label(self) -> dict[str, str]:
        return _labels().get(f"{self.path.parent.name}/{self.path.stem}", {"cover": "none", "outline": ""})


def read_portraits(folders: Sequence[Path], progress: Progress) -> list[Portrait]:
    paths = [photo for folder in folders for photo in find_photos(folder)]
    advance, found = progress("Finding faces", len(paths)), []
    for portrait in spread(read_portrait, paths, processes_for(len(paths))):
        found += [portrait] if portrait else []
        advance()
    if not found:
        raise InputError("The folders hold no photo of a face.")
    return found


def read_portrait(path: Path) -> Portrait | None:
    """None unless the landmarks are sure. Where no face is plain, one is sought in the middle."""
    image = read_image(path)
    middle = Window(image.shape[1] / 2, image.shape[0] / 2, 0.7 * min(image.shape[:2]))
    found = annotate(image, next(iter(find_plain_faces(image)), middle), use_keypoints=True)
    if found.confidence < _SURE or not found.keypoints:
        return None
    window = crops.aligned_window(crops.five_points(found.points))
    wide = replace(window, size=_MARGIN * window.size)
    inside = wide.cut(np.full(image.shape[:2], 255, np.uint8), SIDE)
    return Portrait(
        path,
        np.dstack([wide.cut(image, SIDE, cv2.BORDER_REPLICATE), inside]),
        (wide.from_photo(found.points) * SIDE - 0.5).astype(np.float32),
        float(found.keypoints.camera.yaw),
        wide,
    )


@functools.cache
def _labels() -> dict[str, dict[str, str]]:
    """Model-labelled, by each photo's folder and name: see docs/method/model.md."""
    with Path(__file__).with_name("covers.csv").open() as file:
        return {row["photo"]: row for row in csv.DictReader(file)}
