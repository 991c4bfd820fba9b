from typing import NamedTuple
from uuid import UUID

from django.db.models import Prefetch, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from frweb.accounts.models import User
from frweb.cases.selectors import cases
from frweb.evidence.models import Face
from frweb.examinations.models import Examination, Naming, Verification
from frweb.galleries.selectors import galleries

PHOTOS = [
    f"{side}__exhibit__{file}" for side in ("questioned", "reference") for file in ("original", "corrected")
]


class Pair(NamedTuple):
    questioned: Face
    reference: Face


def status_first(faces: QuerySet[Face], status: str) -> QuerySet[Face]:
    return faces.alias(fits=Q(exhibit__status=status)).order_by("-fits", *faces.query.order_by)


def examinations(user: User) -> QuerySet[Examination]:
    """Drafts, and abandoned and superseded ones, too. Each has all its `verifications`."""
    second = Verification.objects.select_related("author", "assigned_by", "ended_by")
    visible = Examination.objects.filter(case__in=cases(user))
    return visible.select_related("case", "author", "ended_by", "supersedes", *PHOTOS).prefetch_related(
        "successors", Prefetch("verifications", second)
    )


def namings(user: User) -> QuerySet[Naming]:
    """They need access to the gallery as well as the case. Whoever shows one must tell `looking.saw`."""
    own = galleries(user)
    from_own = Q(examination__candidate__search__gallery__in=own) | Q(
        examination__comparison__gallery__in=own
    )
    visible = Naming.objects.filter(from_own, examination__case__in=cases(user))
    return visible.select_related("person")


def own_drafts(user: User) -> QuerySet[Examination]:
    return examinations(user).filter(author=user, signed_at=None, ended_at=None).order_by("-created_at")


def verifications(user: User) -> QuerySet[Verification]:
    """As the members of a case see them."""
    visible = Verification.objects.filter(examination__case__in=cases(user))
    return visible.select_related("examination__case", "author", "assigned_by", "ended_by")


def assignments(user: User) -> QuerySet[Verification]:
    """The user's own, whether or not they are a member. Nothing of the examination may reach them."""
    related = [f"examination__{each}" for each in ("case", *PHOTOS)]
    own = Verification.objects.filter(author=user, examination__case__erased_at=None)
    return own.select_related("assigned_by", *related)


def open_assignments(user: User) -> QuerySet[Verification]:
    return assignments(user).filter(signed_at=None, ended_at=None)


def pair_or_404(user: User, pk: UUID) -> Pair:
    """`pk` names an examination that the user can open, or their own verification. Send only pixels."""
    own = assignments(user).filter(pk=pk, ended_at=None).first()
    if own and own.is_paused:
        raise Http404
    return Pair(**(own.examination if own else get_object_or_404(examinations(user), pk=pk)).faces)


def same_photos(examination: Examination) -> Q:
    """By content and either way round, since a photo may be corrected, or added again."""
    one, other = (face.exhibit.original.sha256 for face in examination.faces.values())
    return Q(questioned__exhibit__original__sha256=one, reference__exhibit__original__sha256=other) | Q(
        questioned__exhibit__original__sha256=other, reference__exhibit__original__sha256=one
    )
