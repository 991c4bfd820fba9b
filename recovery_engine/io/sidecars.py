"""Reads the mask, scribble and landmark files beside a photo."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.io.images import read_bytes, read_image

HIDDEN, FACE = 1, 2
"""In scribbles: a stroke over what hides the face, and one over the face itself. 0 is no stroke."""

MAX_POINTS_BYTES = 1_000_000
_MASK, _SCRIBBLES = ".mask.png", ".scribbles.png"


def is_sidecar(path: Path) -> bool:
    return path.name.lower().endswith((_MASK, _SCRIBBLES, ".pts"))


def read_mask(source: Path | BinaryIO) -> np.ndarray:
    """(h, w), True where the picture is white."""
    image = read_image(source)
    if image.max() == 1:
        raise InputError("Its values are 0 and 1, which is all black. The hidden area must be white (255).")
    return image.max(2) > 127


def read_scribbles(source: Path | BinaryIO) -> np.ndarray:
    """(h, w) strokes from pure red (hidden) and pure green (face), on any background, even the photo."""
    red, green, blue = read_image(source).transpose(2, 0, 1)
    strokes = [(red > 215) & (np.maximum(green, blue) < 50), (green > 160) & (np.maximum(red, blue) < 90)]
    return np.select(strokes, [np.uint8(HIDDEN), np.uint8(FACE)], np.uint8(0))


def read_points(source: Path | BinaryIO) -> np.ndarray:
    """(68, 2) pixels from iBUG's .pts format, in which the top-left pixel is (1, 1)."""
    text = read_bytes(source, MAX_POINTS_BYTES).decode("utf-8-sig", "replace")
    rows = [line.split() for line in text.partition("{")[2].partition("}")[0].splitlines() if line.strip()]
    if len(rows) != 68:
        raise InputError(f"It must hold 68 points between braces, one a line, and holds {len(rows)}.")
    return np.array([_point(row, number) for number, row in enumerate(rows, 1)]) - 1


def mask_beside(photo: Path) -> np.ndarray | None:
    return _beside(photo, _MASK, read_mask)


def scribbles_beside(photo: Path) -> np.ndarray | None:
    return _beside(photo, _SCRIBBLES, read_scribbles)


def points_beside(photo: Path) -> np.ndarray | None:
    return _beside(photo, ".pts", read_points)


def _beside(photo: Path, suffix: str, read: Callable[[Path], np.ndarray]) -> np.ndarray | None:
    endings = (suffix, suffix.upper(), suffix[:-3] + suffix[-3:].upper())
    path = next(filter(Path.is_file, (photo.with_name(photo.stem + ending) for ending in endings)), None)
    if path is None:
        return None
    try:
        return read(path)
    except InputError as error:
        raise InputError(f"{path.name} cannot be used. {error}") from error


def _point(row: list[str], number: int) -> tuple[float, float]:
    try:
        x, y = np.asarray_chkfinite(row, float)
    except ValueError as error:
        raise InputError(
            f"Point {number} is {' '.join(row)[:50]!r}, not two numbers like '12.5 40'."
        ) from error
    return x, y
