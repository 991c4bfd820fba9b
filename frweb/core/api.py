from http import HTTPStatus
from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import exception_handler

from frweb.core.errors import RefusedError
from recovery_engine.api.errors import InputError


def answer_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    """A refusal by a service or by the engine has a `detail` that names the cause."""
    if isinstance(exception, RefusedError) and exception.status != HTTPStatus.BAD_REQUEST:
        return Response({"detail": str(exception)}, exception.status)
    if isinstance(exception, RefusedError | InputError):
        exception = ParseError(str(exception))
    return exception_handler(exception, context)


def valid(serializer: type[Serializer], given: object) -> dict[str, Any]:
    """The checked values of a request's body or query."""
    form = serializer(data=given)
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
