from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import case_or_404, own_membership
from frweb.core.paging import page_of
from frweb.examinations.selectors import examinations
from frweb.reports import selectors
from frweb.reports.models import STAGES, Report
from frweb.reports.verification_status import mark_of

REPORTS_PER_PAGE = 10


def reports_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = case_or_404(user, pk)
    reports = selectors.reports(user).filter(case=case)
    context = {
        "case": case,
        "membership": own_membership(user, case),
        "page": page_of(reports, request, REPORTS_PER_PAGE),
        "were_erased": Report._meta.label_lower in case.erased_numbers,
        "n_stages": len(STAGES),
        "next_mark": mark_of(list(examinations(user).filter(case=case).order_by("number"))),
        "last": selectors.last_heading(user)
        | {"question": reports.values_list("question", flat=True).first()},
    }
    return render(request, "reports/reports.html", context)
