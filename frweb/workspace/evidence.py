"""What the Evidence tab of a case shows."""

from typing import Any

from django.http import HttpRequest

from frweb.accounts.authentication import user_of
from frweb.cases.models import Case
from frweb.core.paging import page_of
from frweb.evidence.models import Face
from frweb.evidence.selectors import exhibits, photo_faces
from frweb.recoveries.models import STAGES, Recovery
from frweb.recoveries.selectors import recoveries_by_face
from recovery_engine.io.images import MAX_FILE_BYTES, MAX_PIXELS


def evidence_context(request: HttpRequest, case: Case) -> dict[str, Any]:
    user = user_of(request)
    page = page_of(exhibits(user).filter(case=case), request)
    runs = recoveries_by_face(user, page)
    return {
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


def _face_row(face: Face, runs: list[Recovery]) -> tuple[Face, Recovery | None, list[Recovery]]:
    """The face, its latest recovery from itself alone, and its other recoveries."""
    latest = next((run for run in runs if len(run.inputs.all()) == 1), None)
    return face, latest, [run for run in runs if run != latest]
