"""Logs and counts each request by the name of its route, since an address may hold a link's secret."""

import bisect
import logging
import re
import threading
import time
import uuid
from collections import Counter

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

from frweb.core import logs
from frweb.core.middleware import Responder

logger = logging.getLogger("frweb.requests")

BUCKET_SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0)
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_FROM_NGINX = re.compile(r"[0-9a-f]{32}")
_TOTALS = "requests"
_own: Counter[str] = Counter()  # with Redis, only what has not reached it yet
_lock = threading.Lock()


def observe(get_response: Responder) -> Responder:
    def respond(request: HttpRequest) -> HttpResponse:
        given = request.headers.get("X-Request-ID", "")
        request_id = given if _FROM_NGINX.fullmatch(given) else uuid.uuid4().hex
        start = time.perf_counter()
        with logs.about(request=request_id):
            response = get_response(request)
            _note(request, response.status_code, time.perf_counter() - start)
        response["X-Request-ID"] = request_id
        return response

    return respond


def totals() -> dict[str, int]:
    """Of all web processes: `count ROUTE METHOD STATUS`, `bucket ROUTE INDEX` and `microseconds ROUTE`."""
    if settings.SHARED_CACHE_URL:
        return cache.totals(_TOTALS)  # type: ignore[attr-defined]
    with _lock:
        return dict(_own)


def _note(request: HttpRequest, status: int, seconds: float) -> None:
    method = request.method if request.method in _METHODS else "OTHER"
    if request.resolver_match:
        route = request.resolver_match.view_name
    else:
        route = "static" if request.path.startswith(settings.STATIC_URL) else "none"
    with logs.about(method=method, route=route, status=status, ms=round(seconds * 1000)):
        logger.info("Answered")
    _add(
        {
            f"count {route} {method} {status}": 1,
            f"bucket {route} {bisect.bisect_left(BUCKET_SECONDS, seconds)}": 1,
            f"microseconds {route}": round(seconds * 1e6),
        }
    )


def _add(amounts: dict[str, int]) -> None:
    with _lock:
        _own.update(amounts)
        if not settings.SHARED_CACHE_URL:
            return
        unsent = dict(_own)
        _own.clear()
    if not cache.add_to_totals(_TOTALS, unsent):  # type: ignore[attr-defined]
        with _lock:
            _own.update(unsent)
