from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from frweb.accounts.models import User
from frweb.annotations.models import Line, Origin, Revision
from frweb.cases.models import Role
from frweb.cases.selectors import own_membership
from frweb.core.visibility import among
from frweb.evidence.models import Exhibit, ExhibitKind, Face
from frweb.evidence.persons import check_is_original
from frweb.evidence.selectors import exhibits, faces

HANDED_IN = "You have handed in your independent annotation, so it cannot be changed."


def photos(user: User) -> QuerySet[Exhibit]:
    return exhibits(user).filter(kind=ExhibitKind.PHOTO)


def annotatable_faces(user: User) -> QuerySet[Face]:
    return faces(user).filter(exhibit__is_reconstruction=False).exclude(exhibit__kind=ExhibitKind.SCAN)


def annotatable_or_404(user: User, pk: UUID) -> Face:
    """A reconstruction's face is refused with its cause."""
    face = get_object_or_404(faces(user).exclude(exhibit__kind=ExhibitKind.SCAN), pk=pk)
    check_is_original(face.exhibit)
    return face


def revisions(user: User) -> QuerySet[Revision]:
    """An open line is its user's alone, and of that face they see nothing else that a person made."""
    is_blind = Exists(Line.objects.filter(face=OuterRef("face"), user=user, is_open=True))
    common = (Q(line=None) | Q(line__is_open=False)) & ~is_blind
    own = Q(line__user=user, line__is_open=True)
    visible = Revision.objects.filter(common | own | Q(origin=Origin.AUTOMATIC), among("face", faces(user)))
    return visible.select_related("author", "checked_by", "returned_by", "source")


def working_line(user: User, face: Face) -> Line | None:
    """The user's open line on this face. None is the shared one."""
    return Line.objects.filter(face=face, user=user, is_open=True).first()


def edit_rights(user: User, face: Face) -> dict[str, Any]:
    """The user's line, and why they cannot edit it, if so."""
    line, membership = working_line(user, face), own_membership(user, face.exhibit.case)
    read_only = HANDED_IN if line and line.is_locked else ""
    if not membership.can_annotate:
        read_only = "A viewer cannot edit." if membership.role == Role.VIEWER else "The case is closed."
    return {"line": line, "why_read_only": read_only}


def history(face: Face, line: Line | None) -> QuerySet[Revision]:
    """The newest first, back to the automatic one. The caller has checked who may see this line."""
    rows = Revision.objects.filter(Q(line=line) | Q(origin=Origin.AUTOMATIC), face=face)
    return rows.select_related("author", "checked_by", "returned_by")


def head_of(face: Face, line: Line | None) -> Revision | None:
    """None if nobody has opened the face yet."""
    return history(face, line).select_related("mask__drawn_by", "face__exhibit").first()


def head(user: User, face: Face) -> Revision | None:
    return head_of(face, working_line(user, face))
