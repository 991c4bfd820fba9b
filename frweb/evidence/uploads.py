"""Files that arrive in pieces, so that a large one fits under the request limit and survives a break.

Each piece is an object in the storage, so any web process of any machine can take the next.
"""

import contextlib
import hashlib
import io
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import IO, BinaryIO, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils import timezone

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.services import require_examiner
from frweb.core.errors import NoRoomError, RefusedError
from frweb.core.locks import lock
from frweb.evidence.models import Exhibit, Upload
from frweb.evidence.services import INTAKE, add_exhibit
from frweb.files import disk
from frweb.files import services as files
from recovery_engine.api.errors import InputError
from recovery_engine.api.formats import MAX_FILE_BYTES, PHOTO_SUFFIXES, SCAN_SUFFIXES
from recovery_engine.api.video import (
    FEWEST_TELLING_BYTES,
    MAX_VIDEO_BYTES,
    TELLING_BYTES,
    VIDEO_SUFFIXES,
    is_video,
    why_not_a_video,
)

KEPT_FOR = timedelta(days=7)
MAX_PIECES = 5000
FOLDER = "incoming"
_CHUNK_BYTES = 2**20


class _LostError(RefusedError):
    """A power cut, or a restore from a backup, has lost what the database says was written."""


class _Staged(File):
    def temporary_file_path(self) -> str:
        return str(self.name)


def begin(user: User, case: Case, size: int, **intake: object) -> Upload:
    require_examiner(user, case)
    if size == 0:
        raise RefusedError("The file is empty.")
    if size >= MAX_VIDEO_BYTES:
        raise RefusedError(f"The file is over the limit of {MAX_VIDEO_BYTES // 2**30} GB.")
    if Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()[0]:
        remove_spent_pieces()
    # The pieces are joined on this disk. Without a bucket they wait on it too.
    if shutil.disk_usage(_scratch()).free < size * (1 if settings.S3_BUCKET else 2) + disk.SPARE_BYTES:
        raise NoRoomError("The server's disk has no room for this file. Tell an administrator.")
    return Upload.objects.create(case=case, user=user, size=size, **intake)


def append(upload: Upload, offset: int, piece: IO[bytes], length: int) -> None:
    """Add the piece that starts at `offset`. One that breaks off counts for nothing."""
    require_examiner(upload.user, upload.case)
    _check_turn(upload, offset, length)
    with _restarting_if_lost(upload), tempfile.TemporaryFile(dir=_scratch()) as arrived:
        if upload.pieces and not default_storage.exists(_stored_pieces(upload)[-1][0]):
            raise _LostError
        sha256 = _copy(piece, arrived)
        if arrived.tell() != length:
            raise RefusedError("The piece broke off. Send it again.")
        if offset < FEWEST_TELLING_BYTES <= offset + length:
            _check_start(upload, arrived)
        name = _name_of(upload, offset, sha256)
        default_storage.delete(name)  # what a killed server had half written
        default_storage.save(name, File(arrived))
    with transaction.atomic():
        lock(upload)
        if Upload.objects.filter(pk=upload.pk).exists():
            upload.refresh_from_db()
            _check_turn(upload, offset, length)
            upload.pieces.append({"size": length, "sha256": sha256})
            upload.save(update_fields=["pieces"])
            return
    remove_spent_pieces()
    raise RefusedError("This upload was cancelled.")


def finish(upload: Upload) -> Exhibit:
    """Make the exhibit. Asked again, as after a lost reply or a killed server, it returns the same one."""
    require_examiner(upload.user, upload.case)
    exhibit = upload.exhibit or _made_from(upload)
    if exhibit is None:
        if upload.received < upload.size:
            raise RefusedError(f"Only {upload.received} of {upload.size} bytes have arrived.")
        with _restarting_if_lost(upload):
            exhibit = _add_once(upload)
    Upload.objects.filter(pk=upload.pk).update(exhibit=exhibit)
    remove_spent_pieces()
    return exhibit


def abandon(upload: Upload) -> None:
    Upload.objects.filter(pk=upload.pk).delete()
    remove_spent_pieces()


def _check_turn(upload: Upload, offset: int, length: int) -> None:
    if offset != upload.received:
        raise RefusedError(f"The next piece starts at byte {upload.received}, not at {offset}.")
    if not 0 < length <= upload.size - offset:
        raise RefusedError(f"This piece must hold from 1 to {upload.size - offset} bytes, not {length}.")
    if len(upload.pieces) >= MAX_PIECES:
        raise RefusedError(f"A file comes in at most {MAX_PIECES} pieces. Start again with larger ones.")


def _check_start(upload: Upload, arrived: IO[bytes]) -> None:
    """Only a video may be large, and nobody should send gigabytes to learn that theirs is none."""
    if upload.size <= MAX_FILE_BYTES:
        return
    start = io.BytesIO()
    _join(upload, start)
    arrived.seek(0)
    start.write(arrived.read(TELLING_BYTES))
    if not is_video(start):
        limit = f"The file is over the limit of {MAX_FILE_BYTES // 10**6} MB for a photo or a scan."
        suffix = Path(upload.name).suffix.lower()
        if suffix in PHOTO_SUFFIXES | SCAN_SUFFIXES:
            raise RefusedError(limit)
        # A recorder's own format may have any suffix.
        cause = why_not_a_video(start)
        raise RefusedError(cause if suffix in VIDEO_SUFFIXES else f"{limit} {cause}")


def _made_from(upload: Upload) -> Exhibit | None:
    return Exhibit.objects.filter(pk=upload.pk).first()


def _add_once(upload: Upload) -> Exhibit:
    """The exhibit takes the upload's id, so that the database refuses a second one."""
    intake = {field: getattr(upload, field) for field in INTAKE}
    with files.noting_writes() as written:
        try:
            with _joined(upload) as whole:
                return add_exhibit(upload.user, upload.case, upload.name, whole, id=upload.pk, **intake)
        except (IntegrityError, FileNotFoundError, _LostError):
            if (by_another_request := _made_from(upload)) is None:
                raise
            return by_another_request
        except NoRoomError:
            raise
        except (RefusedError, InputError):
            abandon(upload)
            raise
        finally:
            files.remove_unsaved(written)


@contextlib.contextmanager
def _joined(upload: Upload) -> Iterator[BinaryIO]:
    if settings.S3_BUCKET:
        with tempfile.TemporaryFile(dir=_scratch()) as whole:
            _join(upload, whole)
            whole.seek(0)
            yield cast(BinaryIO, File(whole))
        return
    # Among the pieces, so that the storage moves a video and does not copy it.
    path = Path(default_storage.path(f"{FOLDER}/{upload.id.hex}.{secrets.token_hex(4)}"))
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    try:
        with path.open("r+b") as staged:
            _join(upload, staged)
            staged.seek(0)
            yield cast(BinaryIO, _Staged(staged))
    finally:
        with contextlib.suppress(OSError):
            path.unlink()


def _join(upload: Upload, target: IO[bytes]) -> None:
    for name, sha256 in _stored_pieces(upload):
        try:
            with default_storage.open(name) as piece:
                if _copy(piece, target) != sha256:
                    raise _LostError
        except FileNotFoundError as error:
            raise _LostError from error


def _copy(source: IO[bytes], target: IO[bytes]) -> str:
    """Returns the SHA-256 of what it copied."""
    digest = hashlib.sha256()
    while chunk := source.read(_CHUNK_BYTES):
        target.write(chunk)
        digest.update(chunk)
    return digest.hexdigest()


def _stored_pieces(upload: Upload) -> list[tuple[str, str]]:
    """The name and hash of each, in order."""
    found, offset = [], 0
    for piece in upload.pieces:
        found.append((_name_of(upload, offset, piece["sha256"]), piece["sha256"]))
        offset += piece["size"]
    return found


def _name_of(upload: Upload, offset: int, sha256: str) -> str:
    """Two requests that race for one offset write the same name only if they write the same bytes."""
    return f"{FOLDER}/{upload.id.hex}.{offset}.{sha256[:16]}"


@contextlib.contextmanager
def _restarting_if_lost(upload: Upload) -> Iterator[None]:
    try:
        yield
    except (_LostError, FileNotFoundError) as error:
        Upload.objects.filter(pk=upload.pk).update(pieces=[])
        raise RefusedError("The server has lost part of this upload. Add the file again.") from error


def remove_spent_pieces() -> None:
    """Those of every upload that has ended, so that what a killed server left behind goes too."""
    try:
        names = default_storage.listdir(FOLDER)[1]  # first, or a new upload's pieces would seem spent
    except FileNotFoundError:
        return
    unfinished = {pk.hex for pk in Upload.objects.filter(exhibit=None).values_list("pk", flat=True)}
    for name in names:
        if name.partition(".")[0] not in unfinished:
            with contextlib.suppress(PermissionError):  # Windows keeps a file that is open
                default_storage.delete(f"{FOLDER}/{name}")


def _scratch() -> Path:
    """Not the system's temporary folder, which may be small, or held in memory."""
    return Path(settings.DATA_DIR)
