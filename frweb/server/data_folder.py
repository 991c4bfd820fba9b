"""The folder that holds all that is stored, and the secret key in it."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from frweb.core.errors import RefusedError
from recovery_engine.api.settings import data_dir

KEY_FILE = "secret_key"
DATABASE_FILE = "frweb.sqlite3"


def prepare() -> Path:
    """Make the folder, the secret key and an empty database, each for its owner alone, unless they exist."""
    folder = data_dir()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A folder that the operator made may be open to others, so the files are private in themselves.
    with FileLock(folder / "prepare.lock"):
        for name in (KEY_FILE, DATABASE_FILE):
            if not (folder / name).exists():
                (folder / name).touch(mode=0o600)
        if not secret_key(folder):
            (folder / KEY_FILE).write_text(secrets.token_urlsafe(50))
    return folder


def secret_key(folder: Path) -> str:
    return (folder / KEY_FILE).read_text().strip()


@contextlib.contextmanager
def sole_use() -> Iterator[None]:
    """Keep a second `frweb serve` from migrating the database or resetting the broker under the first."""
    folder = prepare()
    try:
        held = FileLock(folder / "serve.lock").acquire(blocking=False)
    except Timeout as error:
        message = f"Another frweb is already serving {folder}. Stop it, or set FRWEB_DATA_DIR."
        raise RefusedError(message) from error
    with held:
        yield
