"""Reads an annotation file of any known format, and writes the two that sit beside a photo."""

import io
import json
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import BinaryIO

import numpy as np
from PIL import Image

from recovery_engine.errors import InputError
from recovery_engine.io import sidecars, zips
from recovery_engine.io.exchange.coco import read_coco
from recovery_engine.io.exchange.cvat import read_cvat
from recovery_engine.io.exchange.ljson import read_ljson
from recovery_engine.io.exchange.marks import N_POINTS, Marks, Reading
from recovery_engine.io.images import read_bytes, read_image

MAX_DOCUMENT_BYTES = 30_000_000
MAX_ELEMENTS = 1_000_000  # a face has 68, and each costs far more memory than its bytes
_DOCUMENTS = (".json", ".ljson", ".xml")
_TOO_LARGE = f"An annotation file may be {MAX_DOCUMENT_BYTES // 10**6} MB at most."


def read_annotations(source: BinaryIO, name: str) -> Reading:
    """The faces in a .pts, .ljson, .json, .xml or .png file, or in a ZIP as CVAT exports it."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".pts":
        return Reading([Marks(sidecars.read_points(source))], [])
    if suffix == ".png":
        content = read_bytes(source)
        _check_is_mask(read_image(io.BytesIO(content)))
        mask = sidecars.read_mask(io.BytesIO(content))
        return Reading([Marks(mask=lambda: mask)], [])
    if suffix not in (*_DOCUMENTS, ".zip"):
        raise InputError("The file's name must end in .pts, .ljson, .json, .xml, .png or .zip.")
    found = (
        _read_archive(source)
        if suffix == ".zip"
        else _read_document(source.read(MAX_DOCUMENT_BYTES + 1), suffix)
    )
    if not found.faces:
        raise InputError(
            " ".join([f"The file holds no face with iBUG's {N_POINTS} points.", *found.passed_over])
        )
    return found


def write_points(points: np.ndarray) -> bytes:
    """iBUG's .pts format, in which the top-left pixel is (1, 1). It cannot say that a point is hidden."""
    rows = "".join(f"{x:.3f} {y:.3f}\n" for x, y in points + 1)
    return f"version: 1\nn_points: {len(points)}\n{{\n{rows}}}\n".encode()


def write_mask(mask: np.ndarray) -> bytes:
    """An 8-bit PNG, white where the face is hidden."""
    content = io.BytesIO()
    Image.fromarray(mask.astype(np.uint8) * np.uint8(255)).save(content, "PNG")
    return content.getvalue()


def _check_is_mask(image: np.ndarray) -> None:
    """A soft edge has mid-tones too, but few. A mask painted in one colour on black has none."""
    step = 1 + max(image.shape) // 1000
    sample = image[::step, ::step]
    brightest = sample.max(2)
    mid_tones = ((brightest > 32) & (brightest < 224)).mean()
    coloured = (np.ptp(sample, axis=2) > 24).mean()
    # A dark photo has few mid-tones, but unlike a mask it is seldom quite black or quite white.
    is_shaded = ((brightest > 2) & (brightest < 253)).mean() > 0.5 and len(np.unique(brightest)) > 64
    if coloured > 0.05 and mid_tones > 0.05:
        cause = f"{coloured:.0%} of it is in colour"
    elif mid_tones > 0.5 or is_shaded:
        cause = "most of it is neither black nor white"
    else:
        return
    raise InputError(
        f"This looks like a photo, not a mask: {cause}. A mask is black, and white where hidden."
    )


def _check_elements(contents: Iterable[bytes]) -> None:
    if sum(content.count(opening) for content in contents for opening in b"<[{") > MAX_ELEMENTS:
        raise InputError(f"The file is over the limit of {MAX_ELEMENTS:,} tags, lists and objects. Split it.")


def _read_document(content: bytes, suffix: str) -> Reading:
    if len(content) > MAX_DOCUMENT_BYTES:
        raise InputError(_TOO_LARGE)
    _check_elements([content])
    if suffix == ".xml":
        return read_cvat(content)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}.") from error
    if isinstance(document, dict) and ("images" in document or "annotations" in document):
        return read_coco(document)
    if isinstance(document, dict) and ("landmarks" in document or "groups" in document):
        return read_ljson(document)
    raise InputError("The file is neither COCO, with images and annotations, nor LJSON, with landmarks.")


def _read_archive(source: BinaryIO) -> Reading:
    archive = zips.open_zip(source)
    members = [each for each in archive.infolist() if _is_document(PurePosixPath(each.filename))]
    if sum(member.file_size for member in members) > MAX_DOCUMENT_BYTES:
        raise InputError(_TOO_LARGE)
    contents = {member.filename: zips.unpack(archive, member) for member in members}
    _check_elements(contents.values())
    if not contents:
        raise InputError("The ZIP file holds no COCO or CVAT file.")
    found = [
        _read_document(content, PurePosixPath(name).suffix.lower()) for name, content in contents.items()
    ]
    return Reading(
        [face for each in found for face in each.faces], [note for each in found for note in each.passed_over]
    )


def _is_document(path: PurePosixPath) -> bool:
    # macOS adds a file named ._NAME for each that it packs.
    return path.suffix.lower() in (".json", ".xml") and not path.name.startswith(".")
