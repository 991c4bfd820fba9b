"""Undoes what a recorder does to a picture: woven fields, non-square pixels, a turn, a mirror."""

import io
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import ExifTags, Image

from recovery_engine.errors import InputError
from recovery_engine.io.images import MAX_PIXELS

FIELDS = ("top", "bottom")
TURNS = (0, 90, 180, 270)
# Recorders go from half-width frames to single fields, that is from 0.45 to 2.2.
PIXEL_ASPECTS = (0.25, 4.0)
_NEARLY_SQUARE = 0.01
_CLEAR_ORDER = 1.2


@dataclass(frozen=True)
class Correction:
    """The steps, in the order in which they are applied."""

    field: str | None = None
    """Of an interlaced picture, the field to keep. 'top' holds the first row."""
    pixel_aspect: float = 1.0
    """A pixel's width over its height. The short way is stretched, so that no detail is lost."""
    turn: int = 0
    """Degrees clockwise."""
    mirror: bool = False
    """Swap left and right of the turned picture."""
    page: int = 1
    """Of a file with several pictures. The reader applies it, before all else."""

    def __bool__(self) -> bool:
        return self != Correction()

    @property
    def steps(self) -> list[str]:
        """In an examiner's words."""
        wider = self.pixel_aspect > 1
        stretch = f"{'Widened' if wider else 'Heightened'} × {max(self._stretch):.4g}, for square pixels"  # noqa: RUF001
        applies = {
            f"Took picture {self.page} of the file": self.page != 1,
            f"Deinterlaced, keeping the {self.field} field": self.field is not None,
            stretch: self.pixel_aspect != 1,
            f"Turned {self.turn}° clockwise": self.turn != 0,
            "Mirrored left to right": self.mirror,
        }
        return [step for step, applied in applies.items() if applied]

    @property
    def _stretch(self) -> tuple[float, float]:
        return max(self.pixel_aspect, 1), max(1 / self.pixel_aspect, 1)

    def apply(self, image: np.ndarray) -> np.ndarray:
        if self.field:
            image = _one_field(image, FIELDS.index(self.field))
        if self.pixel_aspect != 1:
            width, height = image.shape[1] * self._stretch[0], image.shape[0] * self._stretch[1]
            if width * height > MAX_PIXELS:
                raise InputError(f"With square pixels the image is over {MAX_PIXELS // 10**6} megapixels.")
            image = cv2.resize(image, (round(width), round(height)), interpolation=cv2.INTER_CUBIC)
        return np.ascontiguousarray(np.rot90(image, -self.turn // 90)[:, :: -1 if self.mirror else 1])

    def with_stated_aspect(self, width: float, height: float) -> "Correction":
        """With the pixel shape that a file states, unless that is absent, absurd or a rounding error."""
        aspect = width / height if height > 0 else 1
        is_real = PIXEL_ASPECTS[0] <= aspect <= PIXEL_ASPECTS[1] and abs(aspect - 1) > _NEARLY_SQUARE
        return replace(self, pixel_aspect=aspect) if is_real else self


def flagged_in_photo(content: bytes, page: int = 1) -> Correction | None:
    """What the header of a photo that `decode_image` has accepted asks for. None if that is ambiguous."""
    image = Image.open(io.BytesIO(content))
    image.seek(page - 1)
    stated = (image.info.get(key) for key in ("jfif_density", "aspect", "dpi", "resolution"))
    across, down = map(float, next(filter(None, stated), (1, 1)))
    aspect = Correction().with_stated_aspect(down, across).pixel_aspect
    if aspect == 1:
        return Correction()
    # With no unit, the standards still mean a density. FFmpeg, inside most frame grabbers, means its inverse.
    if image.info.get("comment", b"")[:4] == b"Lavc":
        aspect = 1 / aspect
    elif "dpi" not in image.info:
        fitting = [each for each in (aspect, 1 / aspect) if _is_screen(each * image.width / image.height)]
        if len(fitting) != 1:
            return None
        aspect = fitting[0]
    lies_sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return Correction(pixel_aspect=1 / aspect if lies_sideways else aspect)


def earlier_field(frames: Iterable[np.ndarray]) -> str | None:
    """By the motion: a frame's later field is the closer to the next frame. None if too little moves."""
    gaps = np.zeros(2)
    for before, after in itertools.pairwise(frame[..., 1] for frame in frames):
        for first in (0, 1):
            gaps[first] += cv2.absdiff(_one_field(before, 1 - first), _one_field(after, first)).sum()
    return FIELDS[gaps.argmin()] if gaps.max() > _CLEAR_ORDER * gaps.min() else None


def _is_screen(shape: float) -> bool:
    return any(abs(shape / screen - 1) < 0.03 for screen in (4 / 3, 16 / 9))


def _one_field(image: np.ndarray, first_row: int) -> np.ndarray:
    """The other field's rows show another moment, so each becomes the mean of its two neighbours."""
    if len(image) < 2:
        return image
    padded = np.concatenate([image[1:2], image, image[-2:-1]])
    other = np.arange(1 - first_row, len(image), 2)
    result = image.copy()
    result[other] = (padded[other].astype(np.uint16) + padded[other + 2] + 1) // 2
    return result
