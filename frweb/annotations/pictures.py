"""The full pixels of a photo, for the annotator's tiles and tools."""

import functools
import io
import threading

import numpy as np
from PIL import Image

from frweb.accounts.models import User
from frweb.core.once import once_in
from frweb.evidence.journal import log
from frweb.evidence.models import Exhibit
from frweb.files import services as files
from frweb.files.models import StoredFile
from recovery_engine.api.formats import read_image

TILE_PX = 512
_ONE_LOOK_SECONDS = 600

# A page asks for many tiles at once, and one decoding serves them all.
_decoding = threading.Lock()


def picture_of(exhibit: Exhibit) -> np.ndarray:
    """(height, width, 3), upright and read-only."""
    stored = exhibit.working_file
    with _decoding:
        return _decode(stored)


@functools.lru_cache(maxsize=3)
def _decode(stored: StoredFile) -> np.ndarray:
    image = read_image(files.read_verified(stored))
    image.flags.writeable = False
    return image


def forget() -> None:
    _decode.cache_clear()


def tile_of(exhibit: Exhibit, column: int, row: int) -> bytes | None:
    """A PNG, so that zooming shows the photo's own pixels. None beyond the photo's edge."""
    width, height = exhibit.pixel_size
    left, top = column * TILE_PX, row * TILE_PX
    if left >= width or top >= height:
        return None
    content = io.BytesIO()
    pixels = picture_of(exhibit)[top : top + TILE_PX, left : left + TILE_PX]
    Image.fromarray(pixels).save(content, "PNG", compress_level=1)
    return content.getvalue()


def log_view(user: User, exhibit: Exhibit) -> None:
    """One look at a photo takes many tiles, and makes one entry in the log."""
    key, text = f"viewed-in-full:{user.pk}:{exhibit.pk}", f"Viewed {exhibit} at full size"
    once_in(_ONE_LOOK_SECONDS, key, lambda: log(user, "exhibit.viewed", exhibit, text))
