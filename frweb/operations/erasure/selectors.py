from uuid import UUID

from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit.models import CASE_ERASED, SITE, Entry
from frweb.cases.models import Case, Membership, Role
from frweb.cases.selectors import case_or_404, past_retention
from frweb.cases.services import require_owner
from frweb.evidence.models import Face
from frweb.evidence.selectors import faces_on_record
from frweb.galleries.models import Person
from frweb.galleries.selectors import people
from frweb.galleries.services import require_manager
from frweb.jobs.models import Job, State
from frweb.operations.erasure.committing import FINISH_ERASURE


def owned_case(user: User, pk: UUID) -> Case:
    case = case_or_404(user, pk)
    require_owner(user, case)
    return case


def owned_face(user: User, pk: UUID) -> Face:
    face = get_object_or_404(faces_on_record(user), pk=pk)
    owned_case(user, face.exhibit.case_id)
    return face


def managed_person(user: User, pk: UUID) -> Person:
    person = get_object_or_404(people(user).select_related("gallery"), pk=pk)
    require_manager(user, person.gallery)
    return person


def overdue(administrator: User) -> QuerySet[Case]:
    """Each with its active `owners`. Show only what `OverdueCaseSerializer` has."""
    require_administrator(administrator)
    owners = Membership.objects.filter(role=Role.OWNER, user__is_active=True).select_related("user")
    return past_retention().prefetch_related(Prefetch("memberships", owners, to_attr="owners"))


def erased(administrator: User) -> QuerySet[Entry]:
    require_administrator(administrator)
    return Entry.objects.filter(case_id=SITE, action=CASE_ERASED)


def unfinished(administrator: User) -> QuerySet[Job]:
    require_administrator(administrator)
    unended = [State.QUEUED, State.RUNNING, State.FAILED]
    return Job.objects.filter(state__in=unended, kind=FINISH_ERASURE).order_by("created_at")
