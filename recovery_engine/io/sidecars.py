"""Finds photos in folders, and reads the mask and landmark files that lie beside them."""

from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.io.images import read_bytes, read_image

PHOTO_SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .jfif .jpe .jpeg .jpg .pgm .png .pnm .ppm .tif .tiff .webp".split()
)
_MASK_SUFFIX = ".mask.png"


def find_photos(folder: Path) -> list[Path]:
    """Every photo under `folder`, but no mask, no hidden file, and no picture of an earlier result."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in PHOTO_SUFFIXES
        and not is_mask(path)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not (path.with_name("result.json").exists() and path.with_name("face.glb").exists())
        and not path.is_dir()
    )


def is_mask(path: Path) -> bool:
    return path.name.lower().endswith(_MASK_SUFFIX)


def mask_beside(photo: Path) -> np.ndarray | None:
    """NAME.mask.png as an (h, w) array that is True where the face is hidden."""
    path = _beside(photo, _MASK_SUFFIX)
    try:
        return None if path is None else read_image(path).mean(2) > 127
    except InputError as error:
        raise InputError(f"Its mask {photo.stem}{_MASK_SUFFIX} cannot be used. {error}") from error


def points_beside(photo: Path) -> np.ndarray | None:
    """NAME.pts as (68, 2) pixels. In iBUG's format the top-left pixel is (1, 1)."""
    path = _beside(photo, ".pts")
    if path is None:
        return None
    text = read_bytes(path).decode("utf-8-sig", "replace")
    rows = [line.split() for line in text.partition("{")[2].partition("}")[0].splitlines() if line.strip()]
    if len(rows) != 68:
        raise InputError(
            f"{path.name} must hold 68 points between braces, one a line, and holds {len(rows)}."
        )
    return np.array([_point(row, number, path) for number, row in enumerate(rows, 1)]) - 1


def _point(row: list[str], number: int, path: Path) -> tuple[float, float]:
    try:
        x, y = np.asarray_chkfinite(row, float)
    except ValueError as error:
        raise InputError(
            f"Point {number} of {path.name} is '{' '.join(row)}', not two numbers like '12.5 40'."
        ) from error
    return x, y


def _beside(photo: Path, suffix: str) -> Path | None:
    spellings = (
        photo.with_name(photo.stem + ending)
        for ending in (suffix, suffix.upper(), suffix[:-3] + suffix[-3:].upper())
    )
    return next(filter(Path.is_file, spellings), None)
