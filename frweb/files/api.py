from django.core.files.storage import FileSystemStorage, default_storage
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.views import APIView

from frweb.files.models import StoredFile
from frweb.files.services import open_unverified

OPAQUE = "application/octet-stream"


class AnyAccept(BaseContentNegotiation):
    """A file is sent as it is, and an error as JSON, whatever the client says that it accepts."""

    def select_renderer(self, *args: object, **kwargs: object) -> tuple[JSONRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


@extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
class FileView(APIView):
    content_negotiation_class = AnyAccept


def send(stored: StoredFile, name: str) -> FileResponse:
    """Send a file that frweb made, typed by its name."""
    return _streamed(FileResponse(open_unverified(stored), filename=name))


def send_upload(stored: StoredFile, name: str) -> FileResponse:
    """Send a file that a user gave, in a way that no browser will display or run."""
    source = open_unverified(stored)
    return _streamed(FileResponse(source, filename=name, as_attachment=True, content_type=OPAQUE))


def _streamed(response: FileResponse) -> FileResponse:
    """waitress would read a bucket's object in its one loop, where every other client would wait for it."""
    if not isinstance(default_storage, FileSystemStorage):
        response.file_to_stream, response.block_size = None, 2**18
    return response
