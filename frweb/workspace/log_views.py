"""The pages that are drawn from a log."""

import itertools
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from frweb.accounts.authentication import user_of
from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit import selectors
from frweb.audit.models import SITE, Entry
from frweb.audit.serializers import LogFilterSerializer
from frweb.cases.selectors import case_or_404, memberships
from frweb.core.paging import filters_of, page_of

ENTRIES_PER_PAGE = 50
STORY_PER_PAGE = 100  # before repeats are folded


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
    return render(request, "workspace/case_log.html", context | _log_context(request, case.id))


def site_log(request: HttpRequest) -> HttpResponse:
    require_administrator(user_of(request))
    context = {"export": reverse("api-site-log-export")}
    return render(request, "workspace/site_log.html", context | _log_context(request, SITE))


def _fold(entries: Iterable[Entry]) -> list[tuple[Entry, int]]:
    """Each run of one person doing one thing to one subject, as its latest entry and its length."""

    def sameness(entry: Entry) -> object:
        # Two changes to a case or to a member are two stories; two saves of an annotation are one.
        differs = entry.action.startswith(("case.", "member.")) or not entry.subject_id
        return entry.actor_id, entry.action, entry.subject_id, differs and entry.text

    runs = (list(run) for _, run in itertools.groupby(entries, sameness))
    return [(run[0], len(run)) for run in runs]


def _log_context(request: HttpRequest, log_id: UUID) -> dict[str, Any]:
    filters, problem = filters_of(LogFilterSerializer, request)
    everything = selectors.entries(log_id)
    return {
        "page": page_of(selectors.entries(log_id, **filters), request, ENTRIES_PER_PAGE),
        "filters": filters,
        "filter_problem": problem,
        "actions": everything.order_by("action").values_list("action", flat=True).distinct(),
        "actors": User.objects.filter(pk__in=everything.order_by().values("actor_id")),
    }
