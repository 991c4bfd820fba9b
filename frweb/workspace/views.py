from uuid import UUID

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import case_or_404, cases, memberships, own_membership
from frweb.core.paging import page_of
from frweb.workspace.evidence import evidence_context


def home(request: HttpRequest) -> HttpResponse:
    rows = cases(user_of(request)).annotate(exhibit_count=Count("exhibits")).order_by("-created_at")
    return render(request, "workspace/home.html", {"page": page_of(rows, request)})


def case_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = case_or_404(user, pk)
    context = {"case": case, "membership": own_membership(user, case)}
    return render(request, "workspace/case.html", context | evidence_context(request, case))


def settings_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = case_or_404(user, pk)
    members = memberships(user).filter(case=case)
    context = {"case": case, "membership": own_membership(user, case), "members": members}
    return render(request, "workspace/settings.html", context)
