"""The originals on a bench, as lossless tiles that hold no metadata."""

import io

import cv2
from PIL import Image

from frweb.accounts.models import User
from frweb.annotations.pictures import TILE_PX, picture_of
from frweb.audit.services import record_once
from frweb.evidence.models import Exhibit


def tile_of(exhibit: Exhibit, level: int, column: int, row: int) -> bytes | None:
    """A PNG: the photo's own pixels at level 0, and averages of 2 x 2 at each level up. None if beyond it."""
    width, height = exhibit.pixel_size
    if level > (max(width, height) // TILE_PX).bit_length():
        return None
    side = TILE_PX << level
    left, top = column * side, row * side
    if left >= width or top >= height:
        return None
    pixels = picture_of(exhibit)[top : top + side, left : left + side]
    size = [max(round(each / 2**level), 1) for each in pixels.shape[1::-1]]
    content = io.BytesIO()
    Image.fromarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)).save(
        content, "PNG", compress_level=1
    )
    return content.getvalue()


def log_view(user: User, exhibit: Exhibit) -> None:
    """Not "exhibit.viewed": the bench shows the pixels without the exhibit's name or record."""
    text = f"Viewed {exhibit} on the comparison bench"
    record_once(user, "bench.viewed", exhibit.case_id, exhibit.id, text, exhibit.get_absolute_url())
