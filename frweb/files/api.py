import hashlib
from collections.abc import Iterator
from typing import BinaryIO

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.views import APIView

from frweb.core.errors import DamagedError
from frweb.files.models import StoredFile
from frweb.files.services import CHANGED, open_unverified, read_verified

OPAQUE = "application/octet-stream"
_CHECKED_FIRST_BYTES, _BLOCK_BYTES = 32_000_000, 2**18


class AnyAccept(BaseContentNegotiation):
    """A file is sent as it is, and an error as JSON, whatever the client says that it accepts."""

    def select_renderer(self, *args: object, **kwargs: object) -> tuple[JSONRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


@extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
class FileView(APIView):
    content_negotiation_class = AnyAccept


def send(stored: StoredFile, name: str) -> FileResponse:
    """Send a file that frweb made, typed by its name."""
    return _verified(stored, name, as_attachment=False, content_type=None)


def send_upload(stored: StoredFile, name: str) -> FileResponse:
    """Send a file that a user gave, in a way that no browser will display or run."""
    return _verified(stored, name, as_attachment=True, content_type=OPAQUE)


def _verified(stored: StoredFile, name: str, as_attachment: bool, content_type: str | None) -> FileResponse:
    """A damaged file is refused. A large one is checked as it goes, and its download breaks off."""
    is_large = stored.size > _CHECKED_FIRST_BYTES
    source = open_unverified(stored) if is_large else read_verified(stored)
    response = FileResponse(source, filename=name, as_attachment=as_attachment, content_type=content_type)
    if is_large:
        response.streaming_content = _blocks(source, stored)
        response["Content-Length"] = stored.size
    return response


def _blocks(source: BinaryIO, stored: StoredFile) -> Iterator[bytes]:
    digest, n_read = hashlib.sha256(), 0
    while block := source.read(_BLOCK_BYTES):
        digest.update(block)
        if (n_read := n_read + len(block)) >= stored.size:
            break
        yield block
    if digest.hexdigest() != stored.sha256:
        raise DamagedError(CHANGED)
    yield block
