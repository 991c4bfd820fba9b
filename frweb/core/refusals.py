"""Requests that are turned away before any view reads them."""

from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import BadRequest, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from frweb.core.middleware import Responder


def refusal(request: HttpRequest, status: int, heading: str, cause: str) -> HttpResponse:
    """In the API's form, or as a page that costs no query."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=status)
    can_reload = status == HTTPStatus.TOO_MANY_REQUESTS and request.method == "GET"
    page = render_to_string(
        "core/refused.html", {"heading": heading, "cause": cause, "can_reload": can_reload}
    )
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's own page names neither the cause nor the limit."""
    limits: dict[type, str] = {
        RequestDataTooBig: f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 10**6} MB, not counting files",
        TooManyFieldsSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields",
        TooManyFilesSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files",
    }
    if limit := limits.get(type(exception)):
        return refusal(request, 413, "Too large", f"The request is over the limit of {limit}.")
    cause = str(exception) if isinstance(exception, BadRequest) else ""
    return refusal(request, 400, "Bad request", cause or "The request is malformed, or names another host.")


def refuse_nul(get_response: Responder) -> Responder:
    """PostgreSQL's text cannot hold that character, so no query may be given it."""

    def respond(request: HttpRequest) -> HttpResponse:
        values = (value for _, given in request.GET.lists() for value in given)
        if any("\0" in text for text in (request.path, *request.GET, *values)):
            return bad_request(request, BadRequest("The address holds a NUL character."))
        return get_response(request)

    return respond
