import hashlib
import io
from typing import BinaryIO, cast

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction

from frweb.core.errors import RefusedError
from frweb.files.models import StoredFile

CHANGED = "The stored file no longer has its recorded hash. Restore it from a backup."


def write(content: bytes) -> StoredFile:
    """Store the object and return its row unsaved, for the caller to commit with the row that owns it.

    A crash in between leaves an object that nothing names, never a row without its object.
    """
    stored = StoredFile(sha256=hashlib.sha256(content).hexdigest(), size=len(content))
    default_storage.save(stored.key, ContentFile(content))
    return stored


def write_large(source: File) -> StoredFile:
    """As `write`, without holding it in memory. The storage moves a file that has a temporary path."""
    stored = StoredFile(sha256=_sha256(source), size=source.size)
    default_storage.save(stored.key, source)
    return stored


def discard(stored: StoredFile) -> None:
    """Delete the row, and the object once that is committed."""
    key = stored.key
    stored.delete()
    transaction.on_commit(lambda: default_storage.delete(key))


def read_verified(stored: StoredFile) -> io.BytesIO:
    with default_storage.open(stored.key) as source:
        content = source.read()
    if hashlib.sha256(content).hexdigest() != stored.sha256:
        raise RefusedError(CHANGED)
    return io.BytesIO(content)


def open_unverified(stored: StoredFile) -> BinaryIO:
    return cast(BinaryIO, default_storage.open(stored.key))


def verify(stored: StoredFile) -> None:
    with default_storage.open(stored.key) as source:
        if _sha256(source) != stored.sha256:
            raise RefusedError(CHANGED)


def _sha256(source: File) -> str:
    digest = hashlib.sha256()
    for chunk in source.chunks(2**20):
        digest.update(chunk)
    return digest.hexdigest()
