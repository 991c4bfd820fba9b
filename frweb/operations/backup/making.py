"""Makes a backup beside a live server, or brings an earlier one up to date.

The manifest is replaced last and in one step, and only then is anything deleted. So a folder holds either
the earlier backup or the new one, whenever this stops.
"""

import contextlib
import gzip
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone
from filelock import FileLock, Timeout

from frweb.audit.hashing import timestamp
from frweb.audit.models import SITE, Chain, Entry
from frweb.audit.services import record
from frweb.core.errors import RefusedError
from frweb.files import disk
from frweb.files.models import StoredFile
from frweb.operations.backup import tables
from frweb.operations.backup.copying import Copier, private_file
from frweb.operations.backup.folder import (
    FILES,
    MANIFEST,
    ROWS_FOLDER,
    Backup,
    Manifest,
    Progress,
    Table,
    file_path,
    hash_at,
    no_progress,
    table_path,
    within,
)
from frweb.operations.objects import unnamed
from frweb.operations.table_scans import broken_reference, snapshot
from frweb.operations.verifying.files import describe_damage
from frweb.operations.wording import listing, shown
from recovery_engine.api.settings import VERSION

MOST_SNAPSHOTS = 10
_LOCK = "frweb-backup.lock"
_OF_THE_DISK = {"lost+found", ".DS_Store"}


def make(
    folder: Path, quick: bool = False, accept_damage: bool = False, progress: Progress = no_progress
) -> Backup:
    """`quick` trusts the size of an earlier copy. Without `accept_damage`, a damaged file is refused."""
    with _claimed(folder):
        earlier = _earlier_manifest(folder)
        record(None, "backup.started", None, text=f"Started a backup into {shown(folder)}")
        _remove_rows_but(folder, earlier)  # what a killed run left
        rows = within(folder, f"rows-{secrets.token_hex(8)}")
        rows.mkdir(0o700)
        try:
            maker = _Maker(folder, rows, Copier(folder, rows, accept_damage), progress)
            manifest, outdated = maker.write(quick, earlier)
            with private_file(rows / MANIFEST) as target:
                target.write(manifest.as_bytes())
            for path in (*(folder / FILES).iterdir(), folder / FILES, rows, folder):
                disk.flush(path)
        except BaseException:
            shutil.rmtree(rows, ignore_errors=True)
            raise
        (rows / MANIFEST).replace(folder / MANIFEST)
        disk.flush(folder)
        _remove_rows_but(folder, manifest)
        for key in outdated:
            within(folder, FILES, *key.split("/")).unlink()
        made = Backup(folder)
    details = {"state_at": manifest.made_at, "files": made.n_files, "damaged_files": len(manifest.damaged)}
    record(None, "backup.made", None, None, f"Made a backup in {shown(folder)}", "", **details)
    return made


@dataclass
class _Maker:
    folder: Path
    rows: Path
    copier: Copier
    progress: Progress

    def write(self, quick: bool, earlier: Manifest | None) -> tuple[Manifest, list[str]]:
        """The manifest, and the keys of the copies that it no longer names.

        Most files are copied before the snapshot. If one is deleted after it and before its copy, the
        snapshot names a file that nobody has, and another is taken.
        """
        everything, since = StoredFile.objects.all(), timezone.now()
        advance = self.progress("Copying files", everything.count())
        for file_id in earlier.damaged if earlier else ():  # their size says nothing
            self.copier.copy(everything.filter(pk=file_id), rereads=True)
        lacking = self.copier.copy(everything, not quick, advance)
        for _ in range(MOST_SNAPSHOTS):
            accepted = self._accepted(lacking)
            started = timezone.now()
            with snapshot():
                # The newest go first, as they are the likeliest to be deleted soon.
                self.copier.copy(everything.filter(created_at__gte=since))
                lacking, since = self.copier.copy(everything), started
                if lacking <= accepted:
                    copies = FileSystemStorage(self.folder / FILES)
                    return self._write_tables(started, lacking), list(unnamed(copies))
        raise RefusedError(
            "Files were deleted faster than they could be copied. Try again when that is over."
        )

    def _accepted(self, lacking: set[UUID]) -> set[UUID]:
        """Those that are damaged, and not just deleted: a row always goes before its object."""
        damaged = {each for each in lacking if StoredFile.objects.filter(pk=each).exists()}
        if damaged and not self.copier.keeps_damaged:
            causes = (describe_damage(*self.copier.damaged[each]) for each in sorted(damaged))
            raise RefusedError(
                f"These stored files are damaged, and the backup has no good copy:\n"
                f"{listing(causes, len(damaged))}\nPut them back, or give --accept-damage."
            )
        return damaged

    def _write_tables(self, made_at: datetime, damaged: set[UUID]) -> Manifest:
        if fault := broken_reference():
            raise RefusedError(f"The database could not be restored as it is. {fault}")
        loader = MigrationLoader(connection)
        models = tables.models_at(loader, loader.applied_migrations)
        advance, written = self.progress("Writing tables", len(models)), {}
        for label, model in models.items():
            written[label] = self._write_table(label, model)
            advance()
        return Manifest(
            version=VERSION,
            made_at=timestamp(made_at),
            migrations=sorted(".".join(key) for key in loader.applied_migrations),
            site_log_sha256=Chain.objects.values_list("sha256", flat=True).get(case_id=SITE),
            rows=self.rows.name,
            tables=written,
            damaged={each.hex: hash_at(file_path(self.folder, each)) for each in sorted(damaged)},
        )

    def _write_table(self, label: str, model: type[Model]) -> Table:
        path, n_rows = table_path(self.folder, self.rows.name, label), 0
        # Templates are most of the bytes, and hardly compress.
        with private_file(path) as target, gzip.GzipFile("", "wb", 1, target, mtime=0) as packed:
            for lines in tables.lines_of(model):
                self.copier.check_room()
                packed.write("".join(lines).encode())
                n_rows += len(lines)
        return Table(list(tables.fields_of(model)), n_rows, hash_at(path) or "")


@contextlib.contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Make the folder, unless it holds anything else, and keep a second backup out of it."""
    if folder.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise RefusedError(f"{folder} is among the install's own files. Name a folder on another disk.")
    # Its parent must exist: a disk that is not mounted must not become a folder on the server's own.
    if not folder.parent.is_dir():
        raise RefusedError(f"There is no folder {folder.parent} to make the backup in.")
    folder.mkdir(0o700, exist_ok=True)
    names = {path.name for path in folder.iterdir()} - _OF_THE_DISK
    if names and not names & {_LOCK, MANIFEST}:
        raise RefusedError(f"{folder} holds other files. Name an empty folder, or that of an earlier backup.")
    if MANIFEST in names:
        Backup(folder)  # before anything is written beside another program's
    try:
        held = FileLock(within(folder, _LOCK), mode=0o600).acquire(blocking=False)
    except Timeout as error:
        raise RefusedError(f"Another backup is being written into {folder}.") from error
    with held:
        within(folder, FILES).mkdir(0o700, exist_ok=True)
        yield


def _earlier_manifest(folder: Path) -> Manifest | None:
    """A backup is replaced only by a later state of the same install."""
    if not (folder / MANIFEST).exists():
        return None
    earlier = Backup(folder).manifest
    if not Entry.objects.filter(case_id=SITE, sha256=earlier.site_log_sha256).exists():
        raise RefusedError(
            f"{folder} holds a backup of another install, or of a later state of this one. Name a new one."
        )
    return earlier


def _remove_rows_but(folder: Path, kept: Manifest | None) -> None:
    for path in folder.iterdir():
        if ROWS_FOLDER.fullmatch(path.name) and not (kept and path.name == kept.rows):
            shutil.rmtree(path)
