from typing import Any
from uuid import UUID

from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from rest_framework import serializers

from frweb.accounts.authentication import user_of
from frweb.accounts.models import User
from frweb.cases.selectors import is_blind
from frweb.core.paging import filters_of, page_of
from frweb.core.photos import Box, square_within
from frweb.galleries import access_log, selectors, services
from frweb.galleries.models import ROLE_MEANINGS, Gallery, Item, Outcome
from frweb.galleries.serializers import PeopleFilterSerializer
from frweb.galleries.state import state_of
from recovery_engine.api.formats import MAX_ARCHIVE_BYTES, MAX_ENTRIES

PEOPLE_PER_PAGE = 28
HELD_AT_ONCE = 6
NOTES_LISTED = 20
_FACE_MARGIN = 1.3  # close, so that a neighbour is not taken for the face that a button stands for


class _PersonQuery(serializers.Serializer):
    person = serializers.UUIDField(required=False)


def gallery_list(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    is_oversight = user.is_superuser and "all" in request.GET
    context = {
        "page": page_of(selectors.overseen(user) if is_oversight else selectors.galleries(user), request),
        "is_oversight": is_oversight,
        "n_orphans": selectors.overseen(user).filter(~selectors.has_manager()).count(),
        "closed": services.CLOSED_TO_A_VERIFIER if is_blind(user) else "",
        "colleagues": User.objects.filter(is_active=True) if is_oversight else (),
    }
    return render(request, "galleries/list.html", context)


def people(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    gallery = selectors.gallery_or_404(user, pk)
    filters, problem = filters_of(PeopleFilterSerializer, request)
    count = None if any(filters.values()) else gallery.n_people
    page = page_of(selectors.people_in(user, gallery, **filters), request, PEOPLE_PER_PAGE, count)
    access_log.record_view(user, page, "in the list")
    context = {"page": page, "filters": filters, "filter_problem": problem, "state": state_of(gallery)}
    return _tab(request, "people", gallery, context)


def person_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    person = get_object_or_404(selectors.people(user), pk=pk)
    access_log.record_opening(user, person)
    photos = selectors.photos(user).filter(person=person).annotate(problem=F("template__problem"))
    gallery = selectors.gallery_or_404(user, person.gallery_id)
    return _tab(request, "person", gallery, {"person": person, "page": page_of(photos, request, 24)})


def enrol(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    gallery = managed_gallery(user, pk)
    context: dict[str, Any] = {
        "most_files": f"{MAX_ENTRIES:,}",
        "most_gb": MAX_ARCHIVE_BYTES // 10**9,
    }
    if person_id := filters_of(_PersonQuery, request)[0].get("person"):
        context["person"] = get_object_or_404(selectors.people(user), pk=person_id, gallery=gallery)
        access_log.record_opening(user, context["person"])
    return _tab(request, "enrol", gallery, context)


def enrolments(request: HttpRequest, pk: UUID) -> HttpResponse:
    gallery = managed_gallery(user_of(request), pk)
    rows = selectors.counted(selectors.enrolments(user_of(request)).filter(gallery=gallery))
    return _tab(request, "enrolments", gallery, {"page": page_of(rows, request)})


def enrolment_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    enrolment = get_object_or_404(selectors.counted(selectors.enrolments(user)), pk=pk)
    gallery = managed_gallery(user, enrolment.gallery_id)
    counts = {outcome: getattr(enrolment, f"n_{outcome}") for outcome in Outcome.values}
    held = enrolment.items.filter(outcome=Outcome.HELD, enrolment__cancelled_at=None)[:HELD_AT_ONCE]
    noted = enrolment.items.filter(outcome=Outcome.ENROLLED).exclude(cause="")[:NOTES_LISTED]
    left_out = enrolment.items.filter(outcome=Outcome.LEFT_OUT).values("path").annotate(n=Count("pk"))
    if counts[Outcome.HELD] or counts[Outcome.REJECTED] or noted:
        access_log.record_file_list(user, enrolment)
    context = {
        "enrolment": enrolment,
        "n_files": sum(counts.values()),
        "n_settled": sum(counts.values()) - counts[Outcome.WAITING],
        "held": [(item, _heads(item)) for item in held.select_related("person")],
        "noted": noted,
        "left_out": left_out.order_by("-n", "path")[:NOTES_LISTED],
        "page": page_of(enrolment.items.filter(outcome=Outcome.REJECTED).select_related("person"), request),
    }
    return _tab(request, "enrolment", gallery, context)


def settings_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    gallery = selectors.gallery_or_404(user, pk)
    context = {
        "state": state_of(gallery),
        "accesses": selectors.accesses(user).filter(gallery=gallery),
        "colleagues": selectors.outsiders(gallery),
        "roles": [(role.value, role.label, meaning) for role, meaning in ROLE_MEANINGS.items()],
    }
    return _tab(request, "settings", gallery, context)


def managed_gallery(user: User, gallery_id: UUID) -> Gallery:
    gallery = selectors.gallery_or_404(user, gallery_id)
    services.require_manager(user, gallery)
    return gallery


def _tab(request: HttpRequest, name: str, gallery: Gallery, context: dict[str, Any]) -> HttpResponse:
    return render(request, f"galleries/{name}.html", context | {"gallery": gallery})


def _heads(item: Item) -> list[Box]:
    width, height = item.width or 0, item.height or 0
    return [
        square_within(face["x"], face["y"], face["size"] * _FACE_MARGIN, width, height) for face in item.faces
    ]
