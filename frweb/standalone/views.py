from pathlib import Path

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from frweb.core.errors import RefusedError
from frweb.core.results import is_result_file
from frweb.standalone.folders import read_context


def index(request: HttpRequest) -> HttpResponse:
    if len(_folders()) == 1:
        return result_page(request, 1)
    return render(request, "standalone/index.html", {"folders": _folders()})


def result_page(request: HttpRequest, number: int) -> HttpResponse:
    folder = _folder(number)
    try:
        context = read_context(folder, reverse("result", args=[number]))
    except RefusedError as error:
        return render(request, "standalone/damaged.html", {"cause": error}, status=422)
    context |= {"name": folder.name, "has_others": len(_folders()) > 1}
    return render(request, "standalone/result.html", context)


def result_file(request: HttpRequest, number: int, name: str) -> FileResponse:
    path = _folder(number) / name
    # A folder may have come from someone else, and a link in it could point at any file.
    if not is_result_file(name) or path.is_symlink() or not path.is_file():
        raise Http404
    return FileResponse(path.open("rb"))


def _folders() -> list[Path]:
    return settings.RESULT_FOLDERS  # type: ignore[misc]  # the type checker knows the workbench's settings


def _folder(number: int) -> Path:
    if not 1 <= number <= len(_folders()):
        raise Http404
    return _folders()[number - 1]
