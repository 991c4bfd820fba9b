"""The full pixels of a photo, for the annotator's tiles and tools."""

import functools
import threading

import numpy as np

from frweb.evidence.models import Exhibit
from frweb.files import services as files
from frweb.files.models import StoredFile
from recovery_engine.io.images import read_image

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
