"""Makes what was written to a local disk survive a power cut."""

import os
from pathlib import Path


def flush(path: Path) -> None:
    """A file's bytes, or the names in a folder. Windows can do only the first."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
