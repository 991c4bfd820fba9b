"""A video's original, opened for the decoder.

The decoder takes a failed read for the end of the file. A break in the storage would so give a short index,
or a frame under a wrong number, if it were not remembered here and raised afterwards.
"""

import contextlib
import io
from collections.abc import Iterator
from typing import BinaryIO, cast

from django.core.files.storage import FileSystemStorage, default_storage

from frweb.files import services as files
from frweb.files.models import StoredFile


class VideoFile(io.BufferedIOBase):
    def __init__(self, original: StoredFile) -> None:
        self.failure: OSError | None = None
        self._original, self._position = original, 0
        self._source: BinaryIO = io.BytesIO()  # for `close`, if the next line raises
        self._source = files.open_unverified(original)

    def read(self, size: int | None = -1) -> bytes:
        if self.failure:  # the decoder tries hundreds of times
            raise self.failure
        try:
            return self._source.read(-1 if size is None else size)
        except OSError as error:
            self.failure = error
            raise

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._source.seek(offset, whence)

    def suspend(self) -> None:
        """Let go of a file on disk until `resume`, since Windows cannot erase one that is open."""
        if isinstance(default_storage, FileSystemStorage) and not self._source.closed:
            self._position = self._source.tell()
            self._source.close()

    def resume(self) -> None:
        if self._source.closed:
            self._source = files.open_unverified(self._original)
            self._source.seek(self._position)

    def close(self) -> None:
        self._source.close()
        super().close()

    @contextlib.contextmanager
    def watched(self) -> Iterator[BinaryIO]:
        """Whatever the block made or raised, it ends with the storage's error if there was one."""
        try:
            yield cast(BinaryIO, self)
        finally:
            if self.failure:
                raise self.failure


@contextlib.contextmanager
def opened(original: StoredFile) -> Iterator[BinaryIO]:
    with VideoFile(original) as file, file.watched() as source:
        yield source
