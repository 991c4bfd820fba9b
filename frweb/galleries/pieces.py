"""Reads an enrolment's pieces as the one ZIP that they were cut from."""

import bisect
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, BinaryIO, cast

from frweb.core.errors import StorageError
from frweb.files import services as files
from frweb.galleries.models import Enrolment, Piece
from recovery_engine.api.formats import PhotoArchive

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class InterruptedReadError(Exception):
    """The file store failed. As an OSError, it would be taken for damage to the ZIP, and a photo skipped."""


class _Joined(io.RawIOBase):
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces, self._position = pieces, 0
        self._size = pieces[-1].offset + pieces[-1].file.size
        self._open_piece: Piece | None = None
        self._source: BinaryIO = io.BytesIO()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise ValueError("That is before the start.")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        piece = self._pieces[bisect.bisect_right(self._pieces, self._position, key=lambda p: p.offset) - 1]
        space = memoryview(buffer)
        try:
            content = self._read(piece, min(self._position - piece.offset, piece.file.size), len(space))
        except StorageError as error:
            raise InterruptedReadError from error
        space[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _read(self, piece: Piece, offset: int, count: int) -> bytes:
        """The last piece stays open, since opening one in a bucket costs a request."""
        if piece is not self._open_piece:
            self._source.close()
            self._open_piece = None
            self._source = files.open_unverified(piece.file)  # each entry has its own checksum
            self._open_piece = piece
        self._source.seek(offset)
        return self._source.read(count)

    def close(self) -> None:
        self._source.close()
        super().close()


def archive_of(enrolment: Enrolment) -> PhotoArchive | None:
    pieces = list(enrolment.pieces.select_related("file"))
    return PhotoArchive(cast(BinaryIO, io.BufferedReader(_Joined(pieces), 2**20))) if pieces else None
