import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_http_methods, require_POST
from rest_framework.exceptions import ValidationError

from frweb.core.errors import RefusedError
from frweb.core.paging import page_of
from frweb.standalone import bookmarks, folders
from frweb.viewer import exports
from frweb.viewer.bookmarks import kept_context
from frweb.viewer.pairs import MODEL, SOLVER, Side, pair_context
from frweb.viewer.results import is_result_file, page_context, returns_in_words
from recovery_engine.api.errors import InputError
from recovery_engine.api.exports import read_file

View = Callable[..., HttpResponseBase]


def page(view: View) -> View:
    @functools.wraps(view)
    def respond(request: HttpRequest, **parts: object) -> HttpResponseBase:
        try:
            return view(request, **parts)
        except RefusedError as error:
            return render(request, "standalone/damaged.html", {"cause": error}, status=422)

    return respond


def call(view: View) -> View:
    """Failures are answered as the workbench's API answers them."""

    @functools.wraps(view)
    def respond(request: HttpRequest, **parts: object) -> HttpResponseBase:
        try:
            return view(request, **parts)
        except ValidationError as error:
            return JsonResponse(error.detail, status=400, safe=False)
        except (RefusedError, InputError, Http404) as error:
            return JsonResponse({"detail": str(error)}, status=404 if isinstance(error, Http404) else 400)

    return respond


def index(request: HttpRequest) -> HttpResponseBase:
    if len(_folders()) == 1:
        return result_page(request, number=1)
    return render(request, "standalone/index.html", {"folders": _folders()})


@ensure_csrf_cookie
@page
def result_page(request: HttpRequest, number: int) -> HttpResponse:
    folder, address = _folder(number), reverse("result", args=[number])
    with folders.summary_of(folder) as summary:
        context = page_context(summary, folder.name, address, f"{address}exports/")
        context["doubts"] = returns_in_words(summary)
    try:
        kept = bookmarks.read(folder)
    except (RefusedError, InputError) as error:
        kept = {"notes": [], "views": []}
        context["doubts"].append(str(error))
    audience = f"It is kept in the result's folder, in {bookmarks.FILE}."
    context |= {
        "name": folder.name,
        "has_others": len(_folders()) > 1,
        "pair_address": reverse("pair", args=[number]),
        "kept": kept_context(address, kept["notes"], kept["views"], True, audience),
    }
    return render(request, "standalone/result.html", context)


@page
def pair_page(request: HttpRequest, number: int) -> HttpResponse:
    folder, wanted, right = _folder(number), request.GET.get("with", ""), None
    context: dict[str, Any] = {}
    if wanted == SOLVER:
        with folders.summary_of(folder) as summary:
            right = folders.counterpart(summary, _folders())
    elif not wanted:
        others = [_choice(other, each) for other, each in enumerate(_folders(), 1) if other != number]
        context["choices"] = context["page"] = page_of(others, request)
    elif wanted != MODEL:
        right = _folder(int(wanted) if wanted.isdecimal() and len(wanted) < 10 else 0)
    sides = _side(folder), _side(right) if right else None
    context |= pair_context(wanted, *sides, folder.name)
    return render(request, "standalone/pair.html", context)


def result_file(request: HttpRequest, number: int, name: str) -> FileResponse:
    path = _folder(number) / name
    # A folder may have come from someone else, and a link in it could point at any file.
    if not is_result_file(name) or path.is_symlink() or not path.is_file():
        raise Http404
    return FileResponse(path.open("rb"), filename=exports.download_name(path.parent.name, name))


@call
def export(request: HttpRequest, number: int, name: str) -> FileResponse:
    folder, given = _folder(number), settings.FACE_MODEL  # type: ignore[misc]
    with folders.summary_of(folder) as summary:
        read = functools.partial(read_file, folder)
        content = exports.make(name, summary, read, lambda: folders.model_of(summary, given))
    return exports.send(content, folder.name, name)


@require_POST
@call
def add_kept(request: HttpRequest, number: int, kind: str) -> HttpResponse:
    return JsonResponse(bookmarks.add(_folder(number), kind, _body(request)), status=201)


@require_http_methods(["PATCH", "DELETE"])
@call
def change_kept(request: HttpRequest, number: int, kind: str, key: UUID) -> HttpResponse:
    if request.method == "PATCH":
        return JsonResponse(bookmarks.change_note(_folder(number), key, _body(request)))
    bookmarks.remove(_folder(number), kind, key)
    return HttpResponse(status=204)


def _body(request: HttpRequest) -> object:
    try:
        return json.loads(request.body)
    except ValueError as error:
        raise RefusedError("The request's body is not JSON.") from error


def _side(folder: Path) -> Side:
    address = reverse("result", args=[_folders().index(folder) + 1])
    with folders.summary_of(folder) as summary:
        page_context(summary, "", address, address)  # so that the damaged one of the two is named
        doubts = returns_in_words(summary)
    return Side(folder.name, folder.name, summary, address, address, f"{address}exports/", doubts)


def _choice(number: int, folder: Path) -> dict[str, object]:
    picture = f"{reverse('result', args=[number])}frontal.png"
    return {
        "key": number,
        "title": folder.name,
        "name": folder.name,
        "detail": folder.parent.name,
        "picture": picture,
    }


def _folders() -> list[Path]:
    return settings.RESULT_FOLDERS  # type: ignore[misc]  # the type checker knows the workbench's settings


def _folder(number: int) -> Path:
    if not 1 <= number <= len(_folders()):
        raise Http404
    return _folders()[number - 1]
