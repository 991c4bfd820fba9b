"""Files that arrive in pieces, so that a large one fits under the request limit and survives a break."""

import contextlib
import hashlib
import shutil
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import IO, BinaryIO, cast

from django.conf import settings
from django.core.files import File
from django.utils import timezone
from filelock import FileLock

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.evidence.models import Exhibit, Upload
from frweb.evidence.services import INTAKE, add_exhibit
from recovery_engine.errors import InputError
from recovery_engine.io.images import MAX_FILE_BYTES
from recovery_engine.io.video import MAX_VIDEO_BYTES, NOT_A_VIDEO, SUFFIXES, is_video

KEPT_FOR = timedelta(days=7)
MAX_PIECES = 5000
_SPARE_BYTES = 200_000_000  # so that an upload never leaves the database without room
_TELLING_BYTES = 64


class _Staged(File):
    def temporary_file_path(self) -> str:
        return str(self.name)


def begin(user: User, case: Case, size: int, **intake: object) -> Upload:
    require_examiner(user, case)
    if size == 0:
        raise RefusedError("The file is empty.")
    if size >= MAX_VIDEO_BYTES:
        raise RefusedError(f"The file is over the limit of {MAX_VIDEO_BYTES // 2**30} GB.")
    for stale in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        abandon(stale)
    if shutil.disk_usage(_folder()).free < size + _SPARE_BYTES:
        raise RefusedError("The server's disk has no room for this file. Tell an administrator.")
    return Upload.objects.create(case=case, user=user, size=size, **intake)


def append(upload: Upload, offset: int, piece: IO[bytes], length: int) -> None:
    """Add the piece that starts at `offset`. One that breaks off counts for nothing."""
    require_examiner(upload.user, upload.case)
    with _alone_with(upload) as path:
        if offset != upload.received:
            raise RefusedError(f"The next piece starts at byte {upload.received}, not at {offset}.")
        if not 0 < length <= upload.size - offset:
            raise RefusedError(f"This piece must hold from 1 to {upload.size - offset} bytes, not {length}.")
        if len(upload.pieces) >= MAX_PIECES:
            raise RefusedError(f"A file comes in at most {MAX_PIECES} pieces. Start again with larger ones.")
        digest = hashlib.sha256()
        with path.open("a+b") as staged:
            if staged.tell() < offset:
                raise _lost(upload)
            staged.truncate(offset)
            while chunk := piece.read(2**20):
                staged.write(chunk)
                digest.update(chunk)
            if staged.seek(0, 2) != offset + length:
                raise RefusedError("The piece broke off. Send it again.")
            if offset < _TELLING_BYTES <= offset + length:
                _check_start(upload, staged)
        upload.pieces.append({"size": length, "sha256": digest.hexdigest()})
        upload.save(update_fields=["pieces"])


def finish(upload: Upload) -> Exhibit:
    """Make the exhibit. Asked again, as after a lost reply, it returns the same one."""
    require_examiner(upload.user, upload.case)
    with _alone_with(upload) as path:
        if upload.exhibit is None:
            if upload.received < upload.size:
                raise RefusedError(f"Only {upload.received} of {upload.size} bytes have arrived.")
            upload.exhibit = _add(upload, path)
            upload.save(update_fields=["exhibit"])
    _remove_files(upload)
    return upload.exhibit


def abandon(upload: Upload) -> None:
    _remove_files(upload)
    Upload.objects.filter(pk=upload.pk).delete()


def _add(upload: Upload, path: Path) -> Exhibit:
    if not path.exists():
        raise _lost(upload)
    intake = {field: getattr(upload, field) for field in INTAKE}
    try:
        with path.open("rb") as staged:
            _check_pieces(upload, staged)
            return add_exhibit(
                upload.user, upload.case, upload.name, cast(BinaryIO, _Staged(staged)), **intake
            )
    except (RefusedError, InputError):
        abandon(upload)
        raise


def _check_pieces(upload: Upload, staged: BinaryIO) -> None:
    """A power cut may have lost what the database says was written."""
    for piece in upload.pieces:
        if hashlib.sha256(staged.read(piece["size"])).hexdigest() != piece["sha256"]:
            raise _lost(upload)


def _check_start(upload: Upload, staged: BinaryIO) -> None:
    """Only a video may be large, and nobody should send gigabytes to learn that theirs is none."""
    if upload.size > MAX_FILE_BYTES and not is_video(staged):
        limit = f"The file is over the limit of {MAX_FILE_BYTES // 10**6} MB for a photo or a scan."
        raise RefusedError(
            NOT_A_VIDEO if upload.name.lower().endswith(SUFFIXES) else f"{limit} {NOT_A_VIDEO}"
        )


def _lost(upload: Upload) -> RefusedError:
    Upload.objects.filter(pk=upload.pk).update(pieces=[])
    return RefusedError("The server has lost part of this upload. Add the file again.")


@contextlib.contextmanager
def _alone_with(upload: Upload) -> Iterator[Path]:
    """A lock on a file, since one on the database would stall everybody for as long as the disk takes."""
    with FileLock(_folder() / f"{upload.id.hex}.lock"):
        try:
            upload.refresh_from_db()
        except Upload.DoesNotExist as error:
            raise RefusedError("This upload was cancelled.") from error
        yield _folder() / upload.id.hex


def _remove_files(upload: Upload) -> None:
    for path in _folder().glob(f"{upload.id.hex}*"):
        with contextlib.suppress(OSError):  # Windows keeps a file that is open
            path.unlink()


def _folder() -> Path:
    """Beside the stored files, so that a finished upload is moved and not copied."""
    folder = Path(settings.MEDIA_ROOT) / "incoming"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder
