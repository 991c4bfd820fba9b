from uuid import UUID

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frweb.accounts.authentication import user_of
from frweb.cases import selectors
from frweb.cases.models import ROLE_MEANINGS, Role, Status
from frweb.cases.serializers import CaseFilterSerializer, CaseSerializer
from frweb.core.paging import filters_of, page_of
from frweb.evidence.selectors import exhibits
from frweb.workspace.evidence import evidence_context

MAX_SUGGESTIONS = 500


def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    filters, problem = filters_of(CaseFilterSerializer, request)
    order = filters.pop("order", "changed")
    page = page_of(selectors.search(user, order=order, **filters), request)
    held = exhibits(user).filter(case__in=[case.id for case in page]).prefetch_related(None).order_by()
    counts = dict(held.values_list("case").annotate(Count("id")))
    context = {
        "page": page,
        "rows": [(case, counts.get(case.id, 0)) for case in page],
        "has_hidden_case": selectors.has_hidden_case(user),
        "filters": filters,
        "order": order,
        "filter_problem": problem,
        "statuses": Status.choices,
        "roles": Role.choices,
        "tags": selectors.tag_names(user)[:MAX_SUGGESTIONS],
    }
    return render(request, "workspace/home.html", context)


def case_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = selectors.case_or_404(user, pk)
    context = {"case": case, "membership": selectors.own_membership(user, case)}
    return render(request, "workspace/case.html", context | evidence_context(request, case))


def settings_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = selectors.case_or_404(user, pk)
    membership = selectors.own_membership(user, case)
    context = {
        "case": case,
        "saved": CaseSerializer(case).data,
        "membership": membership,
        "members": selectors.memberships(user).filter(case=case),
        "blinded": set(case.blindings.values_list("user", flat=True)),
        "colleagues": selectors.outsiders(case)[:MAX_SUGGESTIONS],
        "may_take_over": selectors.may_take_over(membership),
        "roles": [(role.value, role.label, ROLE_MEANINGS[role]) for role in Role],
    }
    return render(request, "workspace/settings.html", context)
