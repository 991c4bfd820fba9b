"""Files in an S3 bucket, which behave as those on a disk do: read as needed, and failing with OSError."""

import contextlib
import io
import threading
from collections.abc import Iterator
from datetime import datetime
from typing import IO, TYPE_CHECKING, Any, NoReturn

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, PartialCredentialsError
from django.core.files import File
from storages.backends.s3 import S3Storage

from frweb.core.errors import StorageError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_CLIENT = Config(
    connect_timeout=3,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=50,
    # frweb has its own hashes, and many stores other than Amazon's reject boto3's.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
_BUFFER_BYTES = 2**18
_SKIPPED_BYTES = 2**20  # reading past this many costs about as much as a new request
_connecting = threading.Lock()


class BucketStorage(S3Storage):
    def __init__(self, **options: object) -> None:
        super().__init__(client_config=_CLIENT, **options)

    @property
    def bucket(self) -> Any:  # noqa: ANN401
        """Or each thread that comes during the first connection, which is slow, would make its own."""
        with _connecting:
            return super().bucket

    def url(self, *arguments: object, **named: object) -> NoReturn:
        raise ValueError("A stored file has no address of its own: a view checks who may have it.")

    def _open(self, name: str, mode: str = "rb") -> File:
        """django-storages would first copy the whole object into memory, however large a video it is."""
        source = _Object(self.bucket.meta.client, self.bucket_name, name)
        opened = File(io.BufferedReader(source, _BUFFER_BYTES), name)
        opened.size = source.size
        return opened

    def _save(self, name: str, content: File) -> str:
        with _as_os_errors():
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with _as_os_errors():
            super().delete(name)

    def exists(self, name: str) -> bool:
        with _as_os_errors():
            return super().exists(name)

    def get_modified_time(self, name: str) -> datetime:
        with _as_os_errors():
            return super().get_modified_time(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with _as_os_errors():
            return super().listdir(name)


class _Object(io.RawIOBase):
    """Keeps one download open, and starts another after a seek or a break."""

    def __init__(self, client: Any, bucket: str, key: str) -> None:  # noqa: ANN401
        self._client, self._place = client, {"Bucket": bucket, "Key": key}
        self._position = self._downloaded = 0
        self._download: IO[bytes] | None = None
        with _as_os_errors():
            reply = client.get_object(**self._place)
        self._download, self.size = reply["Body"], reply["ContentLength"]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:
            raise OSError("That is before the start.")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        space = memoryview(buffer).cast("B")
        content = self._take(len(space))
        space[: len(content)] = content
        return len(content)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._take(self.size), b""))

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _take(self, count: int) -> bytes:
        if (count := min(count, self.size - self._position)) <= 0:
            return b""
        with _as_os_errors():
            try:
                content = self._read(count)
            except BotoCoreError:  # as when the store has closed a download that stood idle
                self._hang_up()
                content = self._read(count)
        self._position = self._downloaded = self._position + len(content)
        return content

    def _read(self, count: int) -> bytes:
        gap = self._position - self._downloaded
        if self._download is None or not 0 <= gap <= _SKIPPED_BYTES:
            self._hang_up()
            reply = self._client.get_object(**self._place, Range=f"bytes={self._position}-")
            self._download, gap = reply["Body"], 0
        download, self._download = self._download, None  # its place is unknown if a read fails
        while gap:
            gap -= len(download.read(gap))
        content = download.read(count)
        self._download = download
        return content

    def _hang_up(self) -> None:
        if self._download is not None:
            self._download.close()
            self._download = None


@contextlib.contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (NoCredentialsError, PartialCredentialsError) as error:
        raise StorageError("The file store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.") from error
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        if code in ("NoSuchKey", "404"):
            raise FileNotFoundError("The file store has no such file.") from error
        raise StorageError(f"The file store answered “{code}”.") from error
    except BotoCoreError as error:
        raise StorageError("The file store cannot be reached.") from error
