"""The rules that a first and a second opinion share. Callers hold a transaction and have checked the user."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone
from django.utils.text import get_text_list

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.services import lock_case
from frweb.core.errors import ConflictError, RefusedError
from frweb.evidence.models import Face
from frweb.examinations.models import Opinion
from frweb.examinations.worksheet import RESTS_ON, Conclusion

STALE = "It was changed meanwhile, perhaps in another tab. Read it again first. Nothing was saved."


def lock(case: Case, opinion: Opinion) -> None:
    """The lock that evidence takes too, so that no photo is withdrawn while its examination is signed."""
    lock_case(case.pk)
    opinion.refresh_from_db()


def check_open(opinion: Opinion) -> None:
    if opinion.is_signed:
        raise RefusedError(f"{opinion} is signed, and can no longer be changed.")
    if opinion.ended_at:
        raise RefusedError(f"{opinion} has ended, and can no longer be changed.")


def change(opinion: Opinion, faces: Mapping[str, Face], version: int, changes: Mapping[str, Any]) -> None:
    """Components that `changes` does not name stay as they are. Markers are replaced as a whole."""
    _check_version(opinion, version)
    changes = dict(changes)
    for component, entry in changes.pop("worksheet", {}).items():
        opinion.worksheet[component].update(entry)
    if "markers" in changes:
        changes["markers"] = _placed(changes["markers"], faces)
    for name, value in changes.items():
        setattr(opinion, name, value)
    opinion.version += 1
    opinion.save()


def sign(opinion: Opinion, version: int) -> None:
    """`version` is the one that the signer has read."""
    _check_version(opinion, version)
    if gaps := _gaps_in(opinion):
        raise RefusedError(" ".join(gaps))
    opinion.signed_at = timezone.now()
    opinion.sha256 = opinion.content_sha256
    opinion.save()


def end(opinion: Opinion, user: User, reason: str) -> None:
    check_open(opinion)
    opinion.ended_at, opinion.ended_by, opinion.end_reason = timezone.now(), user, reason
    opinion.save()


def _check_version(opinion: Opinion, version: int) -> None:
    if version != opinion.version:
        raise ConflictError(STALE)


def _gaps_in(opinion: Opinion) -> list[str]:
    rows, gaps = opinion.rows, []
    if blank := [row.label.lower() for row in rows if not row.finding]:
        gaps.append(f"The worksheet has no finding for: {', '.join(blank)}.")
    if loose := [str(marker["number"]) for marker in opinion.markers if not marker["component"]]:
        gaps.append(f"Choose the component of marker {get_text_list([*loose], 'and')}.")
    needed = RESTS_ON.get(opinion.conclusion)
    if not opinion.conclusion:
        gaps.append("Choose a conclusion.")
    elif needed and not any(row.finding == needed for row in rows):
        gaps.append(
            f"“{Conclusion(opinion.conclusion).label}” needs at least one component that is {needed}."
        )
    if not opinion.reasoning.strip():
        gaps.append("Give the reasoning that leads to the conclusion.")
    return gaps


def _placed(markers: list[dict[str, Any]], faces: Mapping[str, Face]) -> list[dict[str, Any]]:
    if len({marker["number"] for marker in markers}) < len(markers):
        raise RefusedError("Two markers have the same number.")
    for marker in markers:
        for side, face in faces.items():
            (width, height), point = face.exhibit.pixel_size, marker[side]
            if not (-0.5 <= point["x"] <= width - 0.5 and -0.5 <= point["y"] <= height - 0.5):
                size = f"{width} x {height} pixels"
                raise RefusedError(f"Marker {marker['number']} is outside the {side} photo, of {size}.")
            # Adding 0.0 turns -0.0, which PostgreSQL would not give back to be hashed, into 0.0.
            marker[side] = {axis: round(value, 2) + 0.0 for axis, value in point.items()}
    return sorted(markers, key=lambda marker: marker["number"])
