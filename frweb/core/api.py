from typing import Any

from rest_framework import status
from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import exception_handler

from frweb.core.errors import ConflictError, NoRoomError, RefusedError
from recovery_engine.errors import InputError


def answer_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    """A refusal by a service or by the engine is a 400 whose `detail` names the cause."""
    if isinstance(exception, ConflictError):
        return Response({"detail": str(exception)}, status.HTTP_409_CONFLICT)
    if isinstance(exception, NoRoomError):
        return Response({"detail": str(exception)}, status.HTTP_507_INSUFFICIENT_STORAGE)
    if isinstance(exception, RefusedError | InputError):
        exception = ParseError(str(exception))
    return exception_handler(exception, context)


def valid(serializer: type[Serializer], given: object) -> dict[str, Any]:
    """The checked values of a request's body or query."""
    form = serializer(data=given)
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
