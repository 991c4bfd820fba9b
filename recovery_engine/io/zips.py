"""Opens a ZIP from outside, and takes none of its counts and sizes on trust."""

import contextlib
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, BinaryIO, cast

from recovery_engine.errors import InputError
from recovery_engine.io.images import MAX_FILE_BYTES

MAX_ENTRIES = 200_000
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
"""What zipfile raises for a damaged header or body."""
HAS_PASSWORD = "The ZIP has a password. Pack it again without one."
UNUSUAL_METHOD = "It is packed by an unusual method. Pack it again with Deflate."
_ENTRY_MARK = b"PK\x01\x02"


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    with _damage_as("The ZIP is damaged or cut short, or is not a ZIP."):
        archive = zipfile.ZipFile(cast(BinaryIO, wary := _Wary(file)))
    wary.is_listing = False
    return archive


def has_password(member: zipfile.ZipInfo) -> bool:
    return bool(member.flag_bits & 1)


def has_usual_method(member: zipfile.ZipInfo) -> bool:
    """zipfile cannot bound what the other methods unpack to."""
    return member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int | None = None) -> bytes:
    """No more than `member.file_size`, which the caller has checked. `ZipFile.read` inflates past that."""
    if has_password(member):
        raise InputError(HAS_PASSWORD)
    if not has_usual_method(member):
        raise InputError(UNUSUAL_METHOD)
    with _damage_as("The file is damaged in the ZIP."), archive.open(member) as packed:
        return packed.read(most or member.file_size)


@contextlib.contextmanager
def _damage_as(message: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        # A storage that is away says nothing about the file. zipfile may have wrapped its error.
        for cause in (error, error.__context__):
            if isinstance(cause, ConnectionError):
                raise cause from None
        raise InputError(message) from error


class _Wary:
    """zipfile reads the whole list of entries at once, and makes an object of each, however many."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable
        self.is_listing = True

    def read(self, size: int = -1) -> bytes:
        if not self.is_listing:
            return self._file.read(size)
        if size > MAX_FILE_BYTES or (listing := self._file.read(size)).count(_ENTRY_MARK) > MAX_ENTRIES:
            raise InputError(f"The ZIP is over the limit of {MAX_ENTRIES:,} entries. Split it.")
        return listing
