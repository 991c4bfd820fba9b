import functools
from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from frweb.core.errors import RefusedError


def explains_refusal(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a page that cannot be shown for some rows: it gives the cause instead."""

    @functools.wraps(view)
    def explaining(request: HttpRequest, **named: object) -> HttpResponse:
        try:
            return view(request, **named)
        except RefusedError as error:
            return render(request, "403.html", {"exception": error}, status=error.status)

    return explaining


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return JsonResponse({"status": "ok"})
