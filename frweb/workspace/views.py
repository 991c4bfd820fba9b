from uuid import UUID

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import case_or_404, cases, memberships, own_membership
from frweb.core.paging import page_of
from frweb.evidence.models import Face
from frweb.evidence.selectors import exhibits, photo_faces
from frweb.recoveries.models import STAGES, Recovery
from frweb.recoveries.selectors import recoveries_by_face
from recovery_engine.io.images import MAX_FILE_BYTES, MAX_PIXELS


def home(request: HttpRequest) -> HttpResponse:
    rows = cases(user_of(request)).annotate(exhibit_count=Count("exhibits")).order_by("-created_at")
    return render(request, "workspace/home.html", {"page": page_of(rows, request)})


def case_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = case_or_404(user, pk)
    page = page_of(exhibits(user).filter(case=case), request)
    runs = recoveries_by_face(user, page)
    context = {
        "case": case,
        "membership": own_membership(user, case),
        "members": memberships(user).filter(case=case),
        "page": page,
        "cards": [
            (exhibit, [_face_row(face, runs[face.id]) for face in exhibit.faces.all()]) for exhibit in page
        ],
        "can_combine": photo_faces(user, case).order_by().values("exhibit").distinct().count() > 1,
        "stages": STAGES,
        "max_bytes": MAX_FILE_BYTES,
        "max_megabytes": MAX_FILE_BYTES // 10**6,
        "max_megapixels": MAX_PIXELS // 10**6,
    }
    return render(request, "workspace/case.html", context)


def _face_row(face: Face, runs: list[Recovery]) -> tuple[Face, Recovery | None, list[Recovery]]:
    """The face, its latest recovery from itself alone, and its other recoveries."""
    latest = next((run for run in runs if len(run.inputs.all()) == 1), None)
    return face, latest, [run for run in runs if run != latest]
