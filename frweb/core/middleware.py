from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

Responder = Callable[[HttpRequest], HttpResponse]


def keep_out_of_caches(get_response: Responder) -> Responder:
    """Faces must not stay on a shared computer's disk after its user logs out."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return respond
