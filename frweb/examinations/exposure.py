"""What a would-be verifier may already know. Where the record leaves a doubt, they are taken to know it.

These read rows that the asking user cannot open, so a sentence never says where else a photo is held.
"""

from datetime import datetime
from uuid import UUID

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from frweb.accounts.models import User
from frweb.audit.models import SITE, Entry
from frweb.cases.models import Membership, Visit
from frweb.core.searching import folded
from frweb.evidence.models import Exhibit, Face, Status
from frweb.examinations.models import Examination, Verification
from frweb.examinations.selectors import same_photos
from frweb.galleries.looking import has_seen
from frweb.galleries.models import Person
from frweb.notifications.models import Notification
from frweb.searches.models import Candidate, Comparison

OPENED_CASE = "Has had the case open since it came to hold a name, a score or an opinion."
NAMED_IN_CASE = "Is or was a member, and the case's own details give the person's name."
JUDGED_PAIR = "Has already given an opinion on these two photos."
SEEN_ELSEWHERE = "May have seen one of these photos elsewhere in frweb, with a name or a score."
COULD_LOG_IN = "Made a password link, while assigned, for an account that could see the case or the name."

_RESULTS = (
    Q(action__startswith="search.") | Q(action__startswith="comparison.") | Q(action="examination.started")
)
_GIVING_LINKS = ("account.invited", "account.link_given", "account.reactivated")


def before_assignment(user: User, examination: Examination) -> list[str]:
    case = examination.case
    is_named = any(each.name and folded(each.name) in case.search_text for each in _people(examination))
    found = {
        OPENED_CASE: _has_opened(user, case.id, examination),
        NAMED_IN_CASE: is_named and _was_member(user, case.id),
    }
    return [cause for cause, holds in found.items() if holds] + _outside_the_case(user, examination)


def at_signing(verification: Verification) -> list[str]:
    """The case itself was closed to the verifier meanwhile, but their other cases were not."""
    found = verification.exposure + _outside_the_case(verification.author, verification.examination)
    if _could_log_in_as_another(verification):
        found.append(COULD_LOG_IN)
    return list(dict.fromkeys(found))


def _outside_the_case(user: User, examination: Examination) -> list[str]:
    holding = Exhibit.objects.filter(original__sha256__in=_hashes(*examination.faces.values()))
    other_cases = set(holding.values_list("case", flat=True)) - {examination.case_id}
    found = {
        JUDGED_PAIR: _has_judged(user, examination),
        SEEN_ELSEWHERE: _has_seen_in_gallery(user, examination)
        or any(_has_opened(user, case_id, examination) for case_id in other_cases),
    }
    return [cause for cause, holds in found.items() if holds]


def _hashes(*faces: Face) -> set[str]:
    """A frame stands for its video too, whose record may give the name."""
    exhibits = [each for face in faces for each in (face.exhibit, face.exhibit.video) if each]
    return {exhibit.original.sha256 for exhibit in exhibits}


def _has_judged(user: User, examination: Examination) -> bool:
    same_pair = Examination.objects.filter(same_photos(examination))
    verified = Q(verifications__author=user, verifications__signed_at__isnull=False)
    return same_pair.filter(Q(author=user) | verified).exists()


def _has_opened(user: User, case_id: UUID, examination: Examination) -> bool:
    since = _telling_since(case_id, examination)
    if since is None or not _was_member(user, case_id):
        return False
    return (
        Visit.objects.filter(case=case_id, user=user, at__gte=since).exists()
        or Notification.objects.filter(case_id=case_id, user=user, created_at__gte=since).exists()
        or _deeds_as_member(user, case_id).filter(at__gte=since).exists()
    )


def _telling_since(case_id: UUID, examination: Examination) -> datetime | None:
    """When the case first held a known photo, the reference, or the result of any comparison."""
    naming = Q(status=Status.KNOWN) | Q(original__sha256__in=_hashes(examination.reference))
    moments = (
        Exhibit.objects.filter(naming, case=case_id).aggregate(first=Min("created_at")),
        Entry.objects.filter(_RESULTS, case_id=case_id).aggregate(first=Min("at")),
    )
    return min((each["first"] for each in moments if each["first"]), default=None)


def _was_member(user: User, case_id: UUID) -> bool:
    return (
        Membership.objects.filter(case=case_id, user=user).exists()
        or Entry.objects.filter(case_id=case_id, action="member.removed", subject_id=user.pk).exists()
    )


def _deeds_as_member(user: User, case_id: UUID) -> QuerySet[Entry]:
    """Not what they did as a verifier, when they saw two photos and nothing else."""
    deeds = Entry.objects.filter(case_id=case_id, actor_id=user.pk).exclude(
        action__startswith="verification."
    )
    for each in Verification.objects.filter(examination__case=case_id, author=user):
        deeds = deeds.exclude(at__range=(each.created_at, each.signed_at or each.ended_at or timezone.now()))
    return deeds


def _people(examination: Examination) -> QuerySet[Person]:
    """The enrolled people whom either photo shows."""
    copied = Candidate.objects.filter(reference__in=examination.faces.values()).values("person")
    holding = Q(photos__sha256__in=_hashes(*examination.faces.values()))
    compared = _comparisons(examination).values("other_photo__person")
    return Person.objects.filter(holding | Q(pk__in=copied) | Q(pk__in=compared)).distinct()


def _comparisons(examination: Examination) -> QuerySet[Comparison]:
    """Those from which either photo was copied."""
    return Comparison.objects.filter(reference__in=examination.faces.values())


def _has_seen_in_gallery(user: User, examination: Examination) -> bool:
    """Once a person is removed, anything done in their gallery may have been a look at them."""
    removed = Candidate.objects.filter(reference__in=examination.faces.values(), person=None)
    gone = _comparisons(examination).filter(other_photo=None)
    galleries = Q(case_id__in=removed.values("search__gallery")) | Q(case_id__in=gone.values("gallery"))
    deeds = Entry.objects.filter(galleries, actor_id=user.pk)
    return deeds.exists() or any(has_seen(user, person) for person in _people(examination))


def _could_log_in_as_another(verification: Verification) -> bool:
    """An administrator must stay able to help a colleague who is locked out, so this is only recorded."""
    links = Entry.objects.filter(
        case_id=SITE,
        actor_id=verification.author_id,
        action__in=_GIVING_LINKS,
        at__gte=verification.created_at,
    )
    examination = verification.examination
    with_access = _people(examination).values("gallery__accesses__user")
    insiders = User.objects.filter(
        Q(is_superuser=True) | Q(memberships__case=examination.case_id) | Q(pk__in=with_access)
    )
    return links.filter(subject_id__in=insiders.exclude(pk=verification.author_id).values("pk")).exists()
