from uuid import UUID

from django.db.models import Count, Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import case_or_404, cases, memberships, own_membership
from frweb.core.paging import page_of
from frweb.evidence.selectors import exhibits
from frweb.recoveries.models import STAGES
from frweb.recoveries.selectors import recoveries
from recovery_engine.io.images import MAX_FILE_BYTES, MAX_PIXELS


def home(request: HttpRequest) -> HttpResponse:
    rows = cases(user_of(request)).annotate(photos=Count("exhibits")).order_by("-created_at")
    return render(request, "workspace/home.html", {"page": page_of(rows, request)})


def case_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = case_or_404(user, pk)
    runs = Prefetch("faces__recoveries", recoveries(user).defer("summary"), to_attr="runs")
    context = {
        "case": case,
        "membership": own_membership(user, case),
        "members": memberships(user).filter(case=case),
        "page": page_of(exhibits(user).filter(case=case).prefetch_related(runs), request),
        "stages": STAGES,
        "max_bytes": MAX_FILE_BYTES,
        "max_megabytes": MAX_FILE_BYTES // 10**6,
        "max_megapixels": MAX_PIXELS // 10**6,
    }
    return render(request, "workspace/case.html", context)
