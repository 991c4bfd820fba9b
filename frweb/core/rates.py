"""How many requests one caller may make in a minute. settings/api.py has the numbers."""

import contextlib
import time

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import Throttled
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from frweb.core.refusals import refusal

WINDOW_SECONDS = 60
_WORDS = {
    "reading": "requests that read",
    "writing": "requests that write",
    "heavy": "previews, aids and exports",
    "stranger": "requests from one address without a login",
}


class TooManyRequests(Throttled):
    wait: int
    extra_detail_singular = "Try again in {wait} second."
    extra_detail_plural = "Try again in {wait} seconds."


def count(key: str, most: int, message: str) -> None:
    """Count a request, and refuse it if it is past the `most` of this minute.

    DRF's own throttles rewrite a list of every request's time, which is slow at these rates and races.
    """
    minute, second = divmod(time.time(), WINDOW_SECONDS)
    key, so_far = f"rate:{key}:{minute:.0f}", 0
    with contextlib.suppress(Exception):  # a cache that is down must not stop anybody's work
        so_far = 1 if cache.add(key, 1, 2 * WINDOW_SECONDS) else cache.incr(key)
    if so_far > most:
        raise TooManyRequests(WINDOW_SECONDS - second, message)


def _count_request(request: HttpRequest) -> None:
    """Each kind has its own allowance, so that no flood of pictures or previews can hold up a save."""
    request.META["frweb.counted"] = True
    if not request.user.is_authenticated:
        kind, caller = "stranger", get_adapter().get_client_ip(request)
    elif request.resolver_match and request.resolver_match.url_name in settings.HEAVY_ADDRESSES:
        kind, caller = "heavy", request.user.pk
    else:
        kind, caller = "reading" if request.method in SAFE_METHODS else "writing", request.user.pk
    most = settings.REQUESTS_A_MINUTE[kind]
    count(f"{kind}:{caller}", most, f"The limit is {most:,} {_WORDS[kind]} in a minute.")


class ApiRate(BaseThrottle):
    """A script's user is known only once DRF has read its credentials."""

    def allow_request(self, request: Request, view: object) -> bool:
        _count_request(request._request)
        return True


class PageRate(MiddlewareMixin):
    """Counts pages, and whatever was turned away before `ApiRate` saw it."""

    def process_view(self, request: HttpRequest, view: object, *arguments: object) -> HttpResponse | None:
        is_api = hasattr(view, "cls")
        # A monitor must get the truth, even from an address that floods the server.
        return None if is_api or request.path.startswith("/healthz") else self._refusal(request)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code in (401, 403, 404) and "frweb.counted" not in request.META:
            return self._refusal(request) or response
        return response

    def _refusal(self, request: HttpRequest) -> HttpResponse | None:
        try:
            _count_request(request)
        except TooManyRequests as error:
            response = refusal(request, 429, "Too many requests", str(error.detail))
            response["Retry-After"] = str(error.wait)
            return response
        return None
