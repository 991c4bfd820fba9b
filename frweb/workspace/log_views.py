"""The pages that are drawn from a log."""

import itertools
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.text import get_text_list

from frweb.accounts.authentication import user_of
from frweb.accounts.models import User
from frweb.audit import selectors
from frweb.audit.models import SITE, Entry
from frweb.audit.serializers import LogFilterSerializer
from frweb.cases.models import Case
from frweb.cases.selectors import case_or_404, memberships
from frweb.cases.services import require_site_log_reader
from frweb.core.paging import filters_of, page_of

ENTRIES_PER_PAGE = 50
STORY_PER_PAGE = 100  # before repeats are folded
_TOOK_FRAME = re.compile(r"Took frame (?P<number>\d+) of (?P<video>.+)")


class Line(NamedTuple):
    latest: Entry
    text: str
    url: str
    times: int


def timeline(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = case_or_404(user, pk)
    page = page_of(selectors.story(case.id), request, STORY_PER_PAGE)
    days = [(day, _fold(rows)) for day, rows in itertools.groupby(page, lambda entry: entry.at.date())]
    context = {"case": case, "page": page, "days": days, "members": memberships(user).filter(case=case)}
    return render(request, "workspace/timeline.html", context)


def case_log(request: HttpRequest, pk: UUID) -> HttpResponse:
    case = case_or_404(user_of(request), pk)
    context = {"case": case, "export": reverse("api-case-log-export", args=[pk])}
    return render(request, "workspace/case_log.html", context | log_context(request, case.id))


def site_log(request: HttpRequest) -> HttpResponse:
    require_site_log_reader(user_of(request))
    context = {"export": reverse("api-site-log-export")}
    return render(request, "workspace/site_log.html", context | log_context(request, SITE))


def _fold(entries: Iterable[Entry]) -> list[Line]:
    """Only word-for-word repeats and the frames of one video share a line, so that no fact is lost."""

    def sameness(entry: Entry) -> object:
        if frame := _TOOK_FRAME.fullmatch(entry.text):
            return entry.actor_id, entry.action, frame["video"], json.loads(entry.details).get("video_sha256")
        return entry.actor_id, entry.action, entry.subject_id, entry.text

    return [_line(list(run)) for _, run in itertools.groupby(entries, sameness)]


def _line(run: list[Entry]) -> Line:
    latest = run[0]
    frames = [found for entry in reversed(run) if (found := _TOOK_FRAME.fullmatch(entry.text))]
    if len(frames) < 2:
        return Line(latest, latest.text, latest.url, len(run))
    numbers = get_text_list([frame["number"] for frame in frames], "and")
    url = Case(pk=latest.case_id).get_absolute_url() + "?kind=frame"
    return Line(latest, f"Took frames {numbers} of {frames[0]['video']}", url, 1)


def log_context(request: HttpRequest, log_id: UUID) -> dict[str, Any]:
    filters, problem = filters_of(LogFilterSerializer, request)
    everything = selectors.entries(log_id)
    return {
        "page": page_of(selectors.entries(log_id, **filters), request, ENTRIES_PER_PAGE),
        "filters": filters,
        "filter_problem": problem,
        "actions": everything.order_by("action").values_list("action", flat=True).distinct(),
        "actors": User.objects.filter(Exists(everything.filter(actor_id=OuterRef("pk")))),
    }
