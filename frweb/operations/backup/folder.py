"""A backup as it lies on disk. Every later release must read this, and docs/operations/backup.md states it.

It needs no database, so that a backup can be checked anywhere.
"""

import gzip
import itertools
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID
from zlib import error as ZlibError

from frweb.core.errors import RefusedError
from frweb.operations.objects import in_parallel, sha256_of

FORMAT, FORMAT_VERSION = "frweb backup", 1
MANIFEST, FILES = "manifest.json", "files"
ROWS_FOLDER = re.compile("rows-[0-9a-f]{16}")
STORED_FILES = "files.storedfile"
_PAGE_ROWS = 500

Progress = Callable[[str, int], Callable[[], None]]
"""Starts a stage of so many steps, and returns what to call after each."""


def no_progress(stage: str, n_steps: int) -> Callable[[], None]:
    return lambda: None


@dataclass(frozen=True)
class Table:
    columns: list[str]
    n_rows: int
    sha256: str


@dataclass(frozen=True)
class Manifest:
    version: str
    """Of the frweb that made it."""
    made_at: str
    migrations: list[str]
    """Each as "app.name"."""
    site_log_sha256: str
    """The end of the site log, which only this install and its descendants have."""
    rows: str
    """The folder of the tables."""
    tables: dict[str, Table]
    damaged: dict[str, str | None]
    """For each file that was damaged already, the SHA-256 of what was left of it, if anything was."""

    def as_bytes(self) -> bytes:
        content = {"format": FORMAT, "format_version": FORMAT_VERSION} | asdict(self)
        return json.dumps(content, indent=1).encode()


class Kept(NamedTuple):
    """A stored file, as its row describes it."""

    id: UUID
    sha256: str


def file_path(folder: Path, file_id: UUID) -> Path:
    return within(folder, FILES, file_id.hex[:2], file_id.hex)


def table_path(folder: Path, rows: str, label: str) -> Path:
    return within(folder, rows, f"{label}.jsonl.gz")


def within(folder: Path, *names: str) -> Path:
    """A backup that has been elsewhere must not lead frweb to read or write any other place."""
    path = folder
    for name in names:
        if not re.fullmatch(r"\w[\w.-]*", name) or (path := path / name).is_symlink():
            raise RefusedError(f"The backup is damaged: {'/'.join(names)!r} leads out of it.")
    return path


def hash_at(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as source:
        return sha256_of(source)


class Backup:
    """A backup that was finished. Until then a folder has no manifest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not folder.is_dir():
            raise RefusedError(f"{folder} is not a folder. A backup is one, with {MANIFEST} in it.")
        if not within(folder, MANIFEST).is_file():
            raise RefusedError(
                f"{folder} has no {MANIFEST}: it is no backup, or one that was never finished."
            )
        self.manifest = _read_manifest(folder / MANIFEST)

    @property
    def n_files(self) -> int:
        return self.manifest.tables[STORED_FILES].n_rows

    def pages(self, label: str) -> Iterator[list[list[Any]]]:
        """A table's rows, each as a list of plain values."""
        try:
            with gzip.open(table_path(self.folder, self.manifest.rows, label)) as lines:
                while page := list(itertools.islice(lines, _PAGE_ROWS)):
                    yield [json.loads(line) for line in page]
        except (gzip.BadGzipFile, ZlibError, EOFError, ValueError) as error:
            raise RefusedError(f"The backup is damaged: the table {label} cannot be read.") from error

    def files(self) -> Iterator[list[Kept]]:
        columns = self.manifest.tables[STORED_FILES].columns
        try:
            key, sha256 = columns.index("id"), columns.index("sha256")
            for page in self.pages(STORED_FILES):
                yield [Kept(UUID(row[key]), row[sha256]) for row in page]
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise RefusedError("The backup is damaged: its list of files cannot be read.") from error

    def expected_hash(self, kept: Kept) -> str | None:
        return self.manifest.damaged.get(kept.id.hex, kept.sha256)

    def faults(self, progress: Progress = no_progress) -> Iterator[str]:
        """Whatever is no longer as it was written."""
        for label, table in self.manifest.tables.items():
            if (found := hash_at(table_path(self.folder, self.manifest.rows, label))) != table.sha256:
                yield f"The table {label} {'was changed' if found else 'is missing'}."
                if label == STORED_FILES:
                    return
        advance = progress("Checking the backup", self.n_files)
        for kept, found in in_parallel(lambda kept: hash_at(file_path(self.folder, kept.id)), self.files()):
            if (expected := self.expected_hash(kept)) and found not in (expected, kept.sha256):
                name = file_path(self.folder, kept.id).relative_to(self.folder).as_posix()
                yield f"{name} {'was changed' if found else 'is missing'}."
            advance()


def _read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
        if content.pop("format") != FORMAT:
            raise ValueError("It is another program's.")
        if content.pop("format_version") > FORMAT_VERSION:
            raise newer(content["version"])
        tables = {label: Table(**table) for label, table in content.pop("tables").items()}
        manifest = Manifest(**content, tables=tables)
        texts = (manifest.version, manifest.made_at, manifest.site_log_sha256, *manifest.migrations)
        if not (
            all(isinstance(each, str) for each in texts)
            and all(
                isinstance(each.n_rows, int) and isinstance(each.columns, list) for each in tables.values()
            )
            and all(UUID(each).hex == each for each, _ in manifest.damaged.items())
            and ROWS_FOLDER.fullmatch(manifest.rows)
            and STORED_FILES in tables
        ):
            raise ValueError("A value is of the wrong kind.")
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise RefusedError(f"{path} is damaged, or is not the manifest of a backup by frweb.") from error
    return manifest


def newer(version: str, sign: str = "") -> RefusedError:
    return RefusedError(
        f"The backup was made by frweb {version}, which is newer than this{sign}. Upgrade first."
    )
