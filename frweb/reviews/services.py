"""A face's way through review: handed in, then approved or returned."""

from collections.abc import Iterable
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from frweb.accounts.models import User
from frweb.annotations import services as annotations
from frweb.annotations.models import Revision
from frweb.annotations.selectors import head, head_of
from frweb.audit.services import record
from frweb.cases.models import EXAMINING_ROLES
from frweb.cases.services import require_annotator, require_examiner
from frweb.core.errors import ConflictError, RefusedError
from frweb.core.locks import lock
from frweb.evidence.models import Face
from frweb.notifications.services import notify
from frweb.reviews import selectors
from frweb.reviews.authorship import independent_reviewers
from frweb.reviews.comments import start_thread
from frweb.reviews.models import Approval, Stage, State, Task, name_of, page_of_team


@transaction.atomic
def hand_in(user: User, face: Face, revision_id: UUID) -> None:
    """Ask for a review. Anyone who can annotate may do so for a face that is assigned to nobody."""
    require_annotator(user, face.exhibit.case)
    tasks = lock_tasks(face)
    revision = _newest(user, face, revision_id)
    if not tasks:
        tasks = [Task.objects.create(face=face, assignee=user, assigned_by=user)]
    task = _own(user, tasks)
    if task.stage == Stage.HANDED_IN:
        raise RefusedError("You have handed this face in already.")
    task.stage, task.handed_in = Stage.HANDED_IN, revision
    task.save()
    if task.line:
        annotations.lock_line(task.line)
        annotations.keep(revision)
        log(user, face, "task.handed_in", f"Handed in an independent annotation of {name_of(face)}")
        if all(each.stage == Stage.HANDED_IN or each.is_stranded for each in tasks):
            examiners = selectors.members(face.exhibit.case, EXAMINING_ROLES)
            tell(user, _first_choice(task, examiners), face, "handed in the last independent annotation of")
        return
    face.tasks.update(stage=Stage.HANDED_IN)
    if not revision.returned_by:
        annotations.mark_checked(user, revision)
    log(user, face, "task.handed_in", f"Handed in {name_of(face)}", revision=revision.number)
    if not selectors.approval_of(revision):
        tell(user, _first_choice(task, independent_reviewers(revision)), face, "asks you to review")


@transaction.atomic
def take_back(user: User, face: Face) -> None:
    """Go on with work that was handed in and is not yet approved."""
    require_annotator(user, face.exhibit.case)
    task = _own(user, lock_tasks(face))
    if task.state != State.IN_REVIEW:
        raise RefusedError("Only work that waits for review can be taken back.")
    if task.line:
        annotations.lock_line(task.line, False)
    face.tasks.filter(line=task.line).update(stage=Stage.OPEN)
    log(user, face, "task.taken_back", f"Took {name_of(face)} back from review")


@transaction.atomic
def approve(user: User, face: Face, revision_id: UUID) -> None:
    require_examiner(user, face.exhibit.case)
    tasks = _outside_a_round(face)
    revision = _newest(user, face, revision_id)
    if earlier := selectors.approval_of(revision):
        raise RefusedError(f"{earlier.reviewer} has approved this revision already.")
    reviewers = independent_reviewers(revision)
    if reviewers and user not in reviewers:
        raise PermissionDenied(not_your_own(reviewers))
    approval = Approval.objects.create(revision=revision, reviewer=user, is_own_work=not reviewers)
    face.tasks.update(stage=Stage.HANDED_IN, is_settled=True)
    annotations.lift_return(revision)
    annotations.mark_checked(user, revision)
    text = f"Approved revision {revision.number} of {name_of(face)}"
    if approval.is_own_work:
        text += ", their own work, as the case has nobody else who can"
    log(user, face, "annotation.approved", text, revision=revision.number, own_work=approval.is_own_work)
    tell(user, [task.assignee for task in tasks], face, "approved")


@transaction.atomic
def give_back(user: User, face: Face, reason: str) -> None:
    """Return work that was handed in. If it is approved, the approval is withdrawn."""
    require_examiner(user, face.exhibit.case)
    tasks = _outside_a_round(face)
    approval = (revision := head_of(face, None)) and selectors.approval_of(revision)
    if not (approval or any(task.stage == Stage.HANDED_IN for task in tasks)):
        raise RefusedError("This face is neither in review nor approved, so it cannot be returned.")
    comment = start_thread(user, face, reason, is_return=True)
    if approval:
        approval.withdrawn_at = timezone.now()
        approval.save()
        text = f"Withdrew the approval of {name_of(face)}"
        log(user, face, "approval.withdrawn", text, revision=approval.revision.number, comment=comment.id)
        tell(user, [approval.reviewer], face, "withdrew your approval of", reason)
    # What was handed in may have been edited since.
    for each in {revision, *(task.handed_in for task in tasks if task.stage == Stage.HANDED_IN)}:
        if each and each.line_id is None and not selectors.approval_of(each):
            annotations.mark_returned(user, each)
    if face.tasks.update(stage=Stage.RETURNED, is_settled=False):
        people = [task.assignee for task in tasks]
        text = f"Returned {name_of(face)} to {', '.join(map(str, people))}"
        log(user, face, "task.returned", text, comment=comment.id)
        tell(user, people, face, "returned", reason)


def note_edit(user: User, former: Revision, goes_on: bool) -> None:
    """An approval says nothing of a later revision, and whoever relies on the earlier one is told."""
    face, approval = former.face, selectors.approval_of(former)
    handed_in = [task for task in selectors.tasks_of(face) if task.stage == Stage.HANDED_IN and not task.line]
    face.tasks.update(is_settled=False)
    people = [task.assignee for task in handed_in]
    if approval:
        tell(user, [approval.reviewer, *people], face, "edited, after its approval,")
    elif handed_in and not goes_on:
        reviewers = _first_choice(handed_in[0], independent_reviewers(former))
        tell(user, [*reviewers, *people], face, "edited, during its review,")


def not_your_own(reviewers: list[User]) -> str:
    return f"This holds your own work, so someone else must approve it: {', '.join(map(str, reviewers))}."


def lock_tasks(face: Face) -> list[Task]:
    """The face's tasks. No save or other step of review can come between this and the commit."""
    lock(face)
    return selectors.tasks_of(face)


def log(user: User, face: Face, action: str, text: str, **details: object) -> None:
    record(user, action, face.exhibit.case_id, face.id, text, page_of_team(face), **details)


def tell(user: User, people: Iterable[User], face: Face, verb: str, quote: str = "") -> None:
    notify(user, people, face.exhibit.case_id, f"{verb} {name_of(face)}", page_of_team(face), quote)


def _newest(user: User, face: Face, revision_id: UUID) -> Revision:
    revision = head(user, face)
    if revision is None or revision.id != revision_id:
        raise ConflictError(
            "That is not the newest revision of this face. Look at the newest, then try again."
        )
    return revision


def _own(user: User, tasks: list[Task]) -> Task:
    for task in tasks:
        if task.assignee == user:
            return task
    people = ", ".join(str(task.assignee) for task in tasks) or "nobody"
    raise RefusedError(f"This face is assigned to {people}, not to you.")


def _outside_a_round(face: Face) -> list[Task]:
    tasks = lock_tasks(face)
    if any(task.is_independent for task in tasks):
        raise RefusedError("An independent round is open on this face. End or cancel it first.")
    return tasks


def _first_choice(task: Task, able: Iterable[User]) -> list[User]:
    """The person who assigned the work if they can take it on, and otherwise all who can."""
    others = [person for person in able if person != task.assignee]
    return [task.assigned_by] if task.assigned_by in others else others
