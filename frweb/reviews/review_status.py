"""Where a face stands in review, and what one user can do about it."""

import bisect
import operator
from dataclasses import dataclass
from uuid import UUID

from frweb.accounts.models import User
from frweb.annotations.models import Revision
from frweb.annotations.selectors import head, working_line
from frweb.cases.selectors import own_membership
from frweb.evidence.models import Face
from frweb.reviews import selectors
from frweb.reviews.authorship import independent_reviewers
from frweb.reviews.models import Approval, Round, Stage, State, Task
from frweb.reviews.services import not_your_own


@dataclass(frozen=True)
class ReviewStatus:
    revision: Revision | None
    tasks: list[Task]
    own_task: Task | None
    approval: Approval | None
    """The latest that stands, which may be of an earlier revision."""
    is_approved: bool
    round: Round | None
    """The open one, or else the last that reached a consensus."""
    is_blind: bool
    can_hand_in: bool
    can_take_back: bool
    can_approve: bool
    can_return: bool
    would_be_own_work: bool
    why_not_approve: str
    previous_face: UUID | None
    next_face: UUID | None
    queue_length: int


def review_status_of(user: User, face: Face) -> ReviewStatus:
    membership, tasks = own_membership(user, face.exhibit.case), selectors.tasks_of(face)
    revision, is_blind = head(user, face), working_line(user, face) is not None
    own = next((task for task in tasks if task.assignee == user), None)
    approvals = Approval.objects.filter(revision__face=face, withdrawn_at=None)
    approval = None if is_blind else approvals.select_related("reviewer", "revision").first()
    is_approved = approval is not None and approval.revision == revision
    can_review = membership.can_examine and not any(task.is_independent for task in tasks)
    reviewers = independent_reviewers(revision) if revision and can_review and not is_approved else None
    is_barred = bool(reviewers and user not in reviewers)
    is_due = own.stage != Stage.HANDED_IN if own else not (tasks or is_approved)
    rounds = selectors.rounds(user).filter(face=face).exclude(is_open=False, consensus=None)
    previous_face, next_face, queue_length = _neighbours(user, face)
    return ReviewStatus(
        revision=revision,
        tasks=tasks,
        own_task=own,
        approval=approval,
        is_approved=is_approved,
        round=rounds.first(),
        is_blind=is_blind,
        can_hand_in=membership.can_annotate and is_due,
        can_take_back=membership.can_annotate and own is not None and own.state == State.IN_REVIEW,
        can_approve=reviewers is not None and not is_barred,
        can_return=can_review and (is_approved or any(task.stage == Stage.HANDED_IN for task in tasks)),
        would_be_own_work=reviewers == [],
        why_not_approve=not_your_own(reviewers or []) if is_barred else "",
        previous_face=previous_face,
        next_face=next_face,
        queue_length=queue_length,
    )


def _neighbours(user: User, face: Face) -> tuple[UUID | None, UUID | None, int]:
    """The queue is a ring, and a face keeps its place in it after it has left."""
    waiting = list(selectors.queue(user).values_list(*selectors.FACE_ORDER))
    others = [key for key in waiting if key[-1] != face.id]
    if not others:
        return None, None, len(waiting)
    own_key = operator.attrgetter(*(field.replace("__", ".") for field in selectors.FACE_ORDER))(face)
    place = bisect.bisect(others, own_key)
    return others[place - 1][-1], others[place % len(others)][-1], len(waiting)
