from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from frweb.core.errors import RefusedError
from recovery_engine.errors import InputError


def answer_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    """A refusal by a service or by the engine is a 400 whose `detail` names the cause."""
    if isinstance(exception, RefusedError | InputError):
        exception = ParseError(str(exception))
    return exception_handler(exception, context)
