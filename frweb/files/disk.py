"""A local disk: its room, and making what was written survive a power cut."""

import os
from pathlib import Path

SPARE_BYTES = 200_000_000  # which no upload or backup may take, so that the database always has room


def flush(path: Path) -> None:
    """A file's bytes, or the names in a folder. Windows can do only the first."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
