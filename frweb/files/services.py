import contextlib
import hashlib
import io
from collections.abc import Collection, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, cast
from uuid import UUID

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction

from frweb.core.errors import DamagedError
from frweb.files import disk
from frweb.files.models import Discarded, StoredFile

CHANGED = "The stored file no longer has its recorded hash. An administrator can restore it from a backup."
MISSING = "The stored file is missing. An administrator can restore it from a backup."

_DELETED_AT_ONCE = 500
_written: ContextVar[list[StoredFile] | None] = ContextVar("written", default=None)


class MissingError(DamagedError, FileNotFoundError):
    """A row's object is not in the storage."""


def write(content: bytes) -> StoredFile:
    """Store the object and return its row unsaved, for the caller to commit with the row that owns it.

    A crash in between leaves an object that nothing names, never a row without its object.
    """
    stored = StoredFile(sha256=hashlib.sha256(content).hexdigest(), size=len(content))
    put(stored, ContentFile(content))
    return stored


def write_large(source: File) -> StoredFile:
    """As `write`, without holding it in memory. The storage moves a file that has a temporary path."""
    stored = StoredFile(sha256=_sha256(source), size=source.size)
    put(stored, source)
    return stored


def put(stored: StoredFile, source: File) -> None:
    """Write the object of a row. It is on the disk by the time that the row can be committed."""
    if (written := _written.get()) is not None:
        written.append(StoredFile(id=stored.id))  # a copy, since deleting a row clears its id
    default_storage.save(stored.key, source)
    if isinstance(default_storage, FileSystemStorage):
        path = Path(default_storage.path(stored.key))
        path.touch()  # a file that was moved here keeps its age, and an old one with no row is a stray
        disk.flush(path)
        disk.flush(path.parent)


@contextlib.contextmanager
def noting_writes() -> Iterator[list[StoredFile]]:
    """Collects what the block writes or begins to write, for `remove_unsaved`."""
    written: list[StoredFile] = []
    token = _written.set(written)
    try:
        yield written
    finally:
        _written.reset(token)


def remove_unsaved(written: Iterable[StoredFile]) -> None:
    """Delete the objects whose rows were never committed. Call it outside any transaction."""
    for stored in written:
        if not StoredFile.objects.filter(pk=stored.pk).exists():
            default_storage.delete(stored.key)


def discard(stored: StoredFile) -> None:
    """Delete the row, and the object once that is committed. If that fails, `delete_discarded` does it."""
    with transaction.atomic(savepoint=False):
        (discarded,) = Discarded.objects.bulk_create([Discarded(id=stored.id)], ignore_conflicts=True)
        stored.delete()
        transaction.on_commit(lambda: _delete(discarded), robust=True)


@transaction.atomic(savepoint=False)
def discard_later(ids: Collection[UUID]) -> None:
    """Delete these rows, and leave their objects to `delete_discarded`."""
    Discarded.objects.bulk_create([Discarded(id=each) for each in ids], ignore_conflicts=True)
    StoredFile.objects.filter(pk__in=ids).delete()


def delete_discarded() -> None:
    """Call it outside any transaction. Several processes may at once."""
    while batch := list(Discarded.objects.all()[:_DELETED_AT_ONCE]):
        _delete(*batch)


def _delete(*discarded: Discarded) -> None:
    for each in discarded:
        default_storage.delete(each.key)
    Discarded.objects.filter(pk__in=[each.id for each in discarded]).delete()


def read_verified(stored: StoredFile) -> io.BytesIO:
    with open_unverified(stored) as source:
        content = source.read()
    if hashlib.sha256(content).hexdigest() != stored.sha256:
        raise DamagedError(CHANGED)
    return io.BytesIO(content)


def open_unverified(stored: StoredFile) -> BinaryIO:
    try:
        return cast(BinaryIO, default_storage.open(stored.key))
    except FileNotFoundError as error:
        raise MissingError(MISSING) from error


def verify(stored: StoredFile) -> None:
    with open_unverified(stored) as source:
        if _sha256(cast(File, source)) != stored.sha256:
            raise DamagedError(CHANGED)


def _sha256(source: File) -> str:
    digest = hashlib.sha256()
    for chunk in source.chunks(2**20):
        digest.update(chunk)
    return digest.hexdigest()
