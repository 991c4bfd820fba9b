"""What a would-be verifier may already know. Where the record leaves a doubt, they are taken to know it.

Every member of the case reads these sentences, so none says where else a photo is held.
"""

import re
from datetime import datetime
from uuid import UUID

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from frweb.accounts.models import User
from frweb.audit.models import SITE, Entry
from frweb.cases.models import Membership, Visit
from frweb.cases.selectors import cases
from frweb.core.searching import folded
from frweb.evidence.models import Exhibit, Face, Status
from frweb.examinations.models import Examination, Naming, Verification
from frweb.examinations.selectors import same_photos
from frweb.galleries.access_log import has_seen
from frweb.galleries.models import Person
from frweb.galleries.selectors import galleries
from frweb.notifications.models import Notification
from frweb.searches.models import Candidate, Comparison

OPENED_CASE = "Has had the case open since it came to hold a name, a score or an opinion."
NAMED_IN_CASE = "Is or was a member, and the case's own details give part of the person's name."
JUDGED_PAIR = "Has already given an opinion on these two photos."
SEEN_ELSEWHERE = "May have seen one of these photos elsewhere in frweb, with a name or a score."
NOT_RULED_OUT = "frweb's records do not rule out that they knew something of these photos."
COULD_LOG_IN = "Made a password link, while assigned, for an account that could see the case or the name."

_WORD = re.compile(r"[^\W\d_]{2,}")
_RESULTS = (
    Q(action__startswith="search.") | Q(action__startswith="comparison.") | Q(action="examination.started")
)
_GIVING_LINKS = ("account.invited", "account.link_given", "account.reactivated")


def before_assignment(user: User, examination: Examination, asker: User) -> list[str]:
    """From what the asker can see. The rest is weighed at the signing, or this would reveal other cases."""
    has_opened = _has_opened(user, examination.case_id, examination)
    return [OPENED_CASE] * has_opened + _knows_from_elsewhere(user, examination, asker)


def at_signing(verification: Verification) -> list[str]:
    """The case itself was closed to the verifier meanwhile, but their other cases were not."""
    user, examination = verification.author, verification.examination
    found = verification.exposure + _knows_from_elsewhere(user, examination, verification.assigned_by)
    if not found and _knows_from_elsewhere(user, examination, None):
        found.append(NOT_RULED_OUT)
    if _could_log_in_as_another(verification):
        found.append(COULD_LOG_IN)
    return list(dict.fromkeys(found))


def _knows_from_elsewhere(user: User, examination: Examination, asker: User | None) -> list[str]:
    """With no `asker`, every case and gallery counts."""
    case, people = examination.case, _people(examination, asker)
    in_sight = Q(case__in=cases(asker)) | Q(case=case) if asker else Q()
    holding = Exhibit.objects.filter(in_sight, original__sha256__in=_hashes(*examination.faces.values()))
    other_cases = set(holding.values_list("case", flat=True)) - {case.id}
    found = {
        NAMED_IN_CASE: _was_member(user, case.id) and _details_name(examination, people),
        JUDGED_PAIR: _has_judged(user, examination, in_sight),
        SEEN_ELSEWHERE: _has_seen_in_gallery(user, examination, people)
        or any(_has_opened(user, case_id, examination) for case_id in other_cases),
    }
    return [cause for cause, holds in found.items() if holds]


def _details_name(examination: Examination, people: QuerySet[Person]) -> bool:
    """Whether the list of cases has ever shown a member any part of the name, such as the surname."""
    case = examination.case
    changes = Entry.objects.filter(case_id=case.id, action__in=["case.created", "case.changed"])
    earlier = (str(list(entry.facts.values())) for entry in changes)
    text = folded("\n".join([case.search_text, *case.tag_names, *earlier]))
    names = [
        name
        for rows in (people, Naming.objects.filter(examination=examination))
        for name in rows.values_list("name", flat=True)
    ]
    words = {word for name in names for word in _WORD.findall(folded(name))}
    # Scripts without spaces have no words to find.
    return any(word in (_WORD.findall(text) if word.isascii() else text) for word in words)


def _hashes(*faces: Face) -> set[str]:
    """A frame stands for its video too, whose record may give the name."""
    exhibits = [each for face in faces for each in (face.exhibit, face.exhibit.video) if each]
    return {exhibit.original.sha256 for exhibit in exhibits}


def _has_judged(user: User, examination: Examination, in_sight: Q) -> bool:
    same_pair = Examination.objects.filter(in_sight, same_photos(examination))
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


def _people(examination: Examination, asker: User | None = None) -> QuerySet[Person]:
    """The enrolled people whom either photo shows: those it came from, and others that the asker can see."""
    copied = Candidate.objects.filter(_copied(examination)).values("person")
    holding = Q(photos__sha256__in=_hashes(*examination.faces.values()))
    holding &= Q(gallery__in=galleries(asker)) if asker else Q()
    compared = _comparisons(examination).values("other_photo__person")
    return Person.objects.filter(holding | Q(pk__in=copied) | Q(pk__in=compared)).distinct()


def _comparisons(examination: Examination) -> QuerySet[Comparison]:
    return Comparison.objects.filter(_copied(examination))


def _copied(examination: Examination) -> Q:
    """Of the candidates and comparisons from which either photo came, corrected since or not."""
    return Q(
        reference__exhibit__original__in=[face.exhibit.original_id for face in examination.faces.values()]
    )


def _has_seen_in_gallery(user: User, examination: Examination, people: QuerySet[Person]) -> bool:
    """Once a person is removed, anything done in their gallery may have been a look at them."""
    removed = Candidate.objects.filter(_copied(examination), person=None)
    gone = _comparisons(examination).filter(other_photo=None)
    galleries = Q(case_id__in=removed.values("search__gallery")) | Q(case_id__in=gone.values("gallery"))
    deeds = Entry.objects.filter(galleries, actor_id=user.pk)
    return deeds.exists() or any(has_seen(user, person) for person in people)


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
