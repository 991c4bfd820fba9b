"""An examination, from its start to its signing. `verifying` has the second opinion."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from frweb.accounts.models import User
from frweb.audit.services import record, record_once
from frweb.cases.models import Case
from frweb.cases.services import lock_case, next_number, require_examiner
from frweb.core.errors import RefusedError
from frweb.core.locks import lock
from frweb.evidence.models import Face
from frweb.examinations import opinions
from frweb.examinations.models import Examination, Naming
from frweb.examinations.origins import set_origin
from frweb.examinations.worksheet import QUESTION
from frweb.notifications.services import notify
from frweb.searches.models import Candidate


@transaction.atomic
def start(
    user: User,
    case: Case,
    questioned: Face,
    reference: Face,
    question: str = "",
    candidate: Candidate | None = None,
    supersedes: Examination | None = None,
    reason: str = "",
) -> tuple[Examination, bool]:
    """The examination, and whether it is new: the user's draft of the same two faces is used again."""
    require_examiner(user, case)
    case = lock_case(case.pk)
    _check_pair(case, questioned, reference)
    pair = {"case": case, "author": user, "questioned": questioned, "reference": reference}
    examination = Examination(**pair, question=question or QUESTION)
    set_origin(examination, candidate)
    if draft := Examination.objects.filter(
        **pair, supersedes=supersedes, signed_at=None, ended_at=None
    ).first():
        return draft, False
    examination.number = number = next_number(case, case.examinations.all())
    if supersedes:
        _follow(examination, supersedes, reason)
        examination.question = question or supersedes.question
    examination.save()
    text = f"Started examination {number} of {questioned.exhibit} and {reference.exhibit}"
    if supersedes:
        text += f", to supersede examination {supersedes.number}: {reason}"
    log(user, "examination.started", examination, text, **examination.subject)
    return examination, True


@transaction.atomic
def save(user: User, examination: Examination, version: int, changes: Mapping[str, Any]) -> None:
    _lock_own_draft(user, examination)
    _check_citable(examination)
    opinions.change(examination, examination.faces, version, changes)
    log_once(user, "examination.edited", examination, f"Worked on examination {examination.number}")


@transaction.atomic
def sign(user: User, examination: Examination, version: int) -> None:
    _lock_own_draft(user, examination)
    _check_citable(examination)
    if not examination.question.strip():
        raise RefusedError("State the question that was asked.")
    if examination.origin is None:  # the search may have come after the draft
        set_origin(examination)
    opinions.sign(examination, version)
    _keep_name(examination)
    text = f"Signed examination {examination.number}: {examination.get_conclusion_display().lower()}"
    log(user, "examination.signed", examination, text, sha256=examination.sha256)
    if earlier := examination.supersedes:
        text = f"examination {earlier.number} with examination {examination.number}"
        log(user, "examination.superseded", earlier, f"Superseded {text}: {examination.reason}")
        notify(user, [earlier.author], earlier.case_id, f"superseded {text}", examination.get_absolute_url())


@transaction.atomic
def abandon(user: User, examination: Examination, reason: str) -> None:
    """Any examiner may, so that the draft of a colleague who has left blocks nothing. It stays on record."""
    require_examiner(user, examination.case)
    opinions.lock(examination.case, examination)
    opinions.end(examination, user, reason)
    text = f"examination {examination.number}"
    log(user, "examination.abandoned", examination, f"Abandoned {text}: {reason}")
    notify(
        user, [examination.author], examination.case_id, f"abandoned {text}", examination.get_absolute_url()
    )


def log(user: User, action: str, examination: Examination, text: str, **details: object) -> None:
    record(user, action, examination.case_id, examination.id, text, examination.get_absolute_url(), **details)


def log_once(user: User, action: str, examination: Examination, text: str) -> None:
    record_once(user, action, examination.case_id, examination.id, text, examination.get_absolute_url())


def log_view(user: User, examination: Examination) -> None:
    log_once(user, "examination.viewed", examination, f"Viewed examination {examination.number}")


def why_not_citable(*faces: Face) -> str:
    """Empty if a conclusion may rest on these faces."""
    for exhibit in (face.exhibit for face in faces):
        if exhibit.is_reconstruction:
            return f"{exhibit} is a reconstruction. A conclusion may cite originals only."
        if exhibit.is_scan:
            return f"{exhibit} is a 3D scan. A conclusion may cite photos and video frames only."
        if exhibit.is_withdrawn:
            return f"{exhibit} was withdrawn or replaced, so it cannot be examined or cited."
    return ""


def _check_citable(examination: Examination) -> None:
    if cause := why_not_citable(*examination.faces.values()):
        raise RefusedError(cause)


def _check_pair(case: Case, *faces: Face) -> None:
    if any(face.exhibit.case_id != case.id for face in faces):
        raise RefusedError("Both faces must be from this case.")
    if len(set(faces)) == 1:
        raise RefusedError("Choose two different faces.")
    if cause := why_not_citable(*faces):
        raise RefusedError(cause)


def _keep_name(examination: Examination) -> None:
    """A later change in the gallery must not change whom the conclusion names."""
    if not ((origin := examination.origin) and origin.gallery):
        return
    # So that nobody is removed meanwhile.
    lock(origin.gallery)
    for person in origin.gallery.people.filter(number=origin.person_number or 0):
        Naming.objects.create(
            examination=examination, person=person, name=person.name, reference=person.reference
        )


def _follow(examination: Examination, earlier: Examination, reason: str) -> None:
    earlier.refresh_from_db()
    if earlier.case_id != examination.case_id or not earlier.is_signed:
        raise RefusedError("Only a signed examination of this case can be superseded.")
    if earlier.successor:
        raise RefusedError(f"{earlier.successor} already follows examination {earlier.number}.")
    if not reason:
        raise RefusedError(f"Give the reason why examination {earlier.number} is superseded.")
    examination.supersedes, examination.reason = earlier, reason
    # Findings on other photos, or a colleague's, are not this examiner's to sign.
    if earlier.faces == examination.faces and earlier.author_id == examination.author_id:
        for name in ("worksheet", "markers", "reasoning"):
            setattr(examination, name, getattr(earlier, name))


def _lock_own_draft(user: User, examination: Examination) -> None:
    require_examiner(user, examination.case)
    if examination.author_id != user.pk:
        raise PermissionDenied(
            f"Only {examination.author}, who started it, can change or sign an examination."
        )
    opinions.lock(examination.case, examination)
    opinions.check_open(examination)
