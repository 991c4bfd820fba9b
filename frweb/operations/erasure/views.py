from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import is_blind
from frweb.core.paging import filters_of, page_of
from frweb.galleries import access_log
from frweb.galleries.selectors import gallery_or_404
from frweb.operations.erasure import cases, enrolled, persons, selectors
from frweb.operations.erasure.plans import Reason
from frweb.operations.erasure.serializers import ErasureExtentSerializer

PICTURES_SHOWN = 12
ERASURES_SHOWN = 8


def case_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    case = selectors.owned_case(user_of(request), pk)
    context = {"case": case, "plan": cases.plan(case), "reasons": Reason.choices}
    return render(request, "operations/erase_case.html", context)


def face_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    face = selectors.owned_face(user_of(request), pk)
    with_others = filters_of(ErasureExtentSerializer, request)[0].get("with_others", False)
    found = persons.showing(face)
    shared = found.with_others.filter(replaces=None)
    context = {
        "case": face.exhibit.case,
        "face": face,
        "faces": found.faces.select_related("exhibit").order_by("created_at")[:PICTURES_SHOWN],
        "n_more_faces": max(found.faces.count() - PICTURES_SHOWN, 0),
        "shared": shared[:PICTURES_SHOWN],
        "n_more_shared": max(shared.count() - PICTURES_SHOWN, 0),
        "with_others": with_others,
        "plan": persons.plan(face, with_others),
        "reasons": Reason.choices,
    }
    return render(request, "operations/erase_face.html", context)


def enrolled_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    person = selectors.managed_person(user := user_of(request), pk)
    access_log.record_opening(user, person)
    context = {
        "gallery": gallery_or_404(user, person.gallery_id),
        "person": person,
        "photos": person.photos.all()[:PICTURES_SHOWN],
        "plan": enrolled.plan(user, person),
        "reasons": Reason.choices,
    }
    return render(request, "operations/erase_enrolled.html", context)


def retention_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    context = {
        "page": page_of(selectors.overdue(user), request),
        "erased": selectors.erased(user)[:ERASURES_SHOWN],
        "unfinished": selectors.unfinished(user).first(),
        "may_read_the_log": not is_blind(user),
        "reasons": Reason.choices,
        "today": timezone.now().date(),
    }
    return render(request, "operations/retention.html", context)
