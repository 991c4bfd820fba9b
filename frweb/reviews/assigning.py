"""Giving faces to people."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.urls import reverse

from frweb.accounts.models import User
from frweb.annotations.selectors import annotatable_faces
from frweb.annotations.services import open_line
from frweb.audit.services import record
from frweb.cases.models import ANNOTATING_ROLES, Case
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.evidence.models import Face
from frweb.notifications.services import drop_quotes, notify
from frweb.reviews import selectors
from frweb.reviews.models import Round, Stage, Task, name_of, page_of_team

MOST_FACES = 500
MOST_IN_A_ROUND = 8


@transaction.atomic
def assign(
    user: User,
    case: Case,
    assignees: Sequence[str],
    faces: Sequence[UUID] | None = None,
    independent: bool = False,
    note: str = "",
) -> list[Task]:
    """Share the faces out in turn, or give each to all the assignees, to annotate independently.

    This takes the place of the faces' earlier tasks. Without `faces` it takes the first unassigned ones.
    """
    require_examiner(user, case)
    people, chosen = _people(case, assignees), _faces(user, case, faces)
    if independent and not 2 <= len(people) <= MOST_IN_A_ROUND:
        raise RefusedError(f"An independent round takes from 2 to {MOST_IN_A_ROUND} people.")
    if busy := Round.objects.filter(face__in=chosen, is_open=True).first():
        raise RefusedError(f"An independent round is open on {name_of(busy.face)}. End or cancel it first.")
    tasks = [
        Task(face=face, assignee=person, assigned_by=user, note=note)
        for turn, face in enumerate(chosen)
        for person in (people if independent else [people[turn % len(people)]])
    ]
    _displace(user, case, chosen, tasks)
    if independent:
        Round.objects.bulk_create(Round(face=face) for face in chosen)
        drop_quotes(people, [page_of_team(face) for face in chosen])
        for task in tasks:
            task.line = open_line(task.face, task.assignee)
    Task.objects.bulk_create(tasks)
    for person in people:
        if theirs := [task.face for task in tasks if task.assignee == person]:
            _announce(user, case, person, theirs, independent, note)
    return tasks


@transaction.atomic
def unassign(user: User, task: Task) -> None:
    """The annotation and its approvals stay."""
    face, case = task.face, task.face.exhibit.case
    require_examiner(user, case)
    if task.is_independent:
        raise RefusedError(
            "This task is part of an open round. End the round without it, or cancel the round."
        )
    if task.stage != Stage.HANDED_IN:
        notify(user, [task.assignee], case.id, f"took back {name_of(face)}", page_of_team(face))
    text = f"Took {name_of(face)} back from {task.assignee}"
    record(user, "task.removed", case.id, face.id, text, page_of_team(face), assignee=task.assignee.username)
    task.delete()


def _people(case: Case, usernames: Sequence[str]) -> list[User]:
    able = {person.username.lower(): person for person in selectors.members(case, ANNOTATING_ROLES)}
    for name in usernames:
        if name.lower() not in able:
            raise RefusedError(f"“{name}” is not an active member of this case who can annotate.")
    return list(dict.fromkeys(able[name.lower()] for name in usernames))


def _faces(user: User, case: Case, ids: Sequence[UUID] | None) -> list[Face]:
    if ids is None:
        rows = selectors.in_state(
            selectors.faces_with_tasks(user).filter(exhibit__case=case), selectors.UNASSIGNED
        )
        if not (ids := list(rows.values_list("pk", flat=True)[:MOST_FACES])):
            raise RefusedError("This case has no unassigned face.")
    wanted = annotatable_faces(user).filter(exhibit__case=case, pk__in=ids).order_by(*selectors.FACE_ORDER)
    found = list(
        wanted.select_related(None).select_related("exhibit").select_for_update(of=["self"], no_key=True)
    )
    if missing := set(ids) - {face.id for face in found}:
        raise RefusedError(f"No photo of this case has the face {missing.pop()}. It may have been withdrawn.")
    return found


def _displace(user: User, case: Case, faces: list[Face], new: list[Task]) -> None:
    earlier = Task.objects.filter(face__in=faces)
    kept = {(task.face.id, task.assignee.id) for task in new}
    lost: dict[User, list[Face]] = {}
    for task in earlier.exclude(stage=Stage.HANDED_IN).select_related("assignee", "face__exhibit"):
        if (task.face_id, task.assignee_id) not in kept:
            lost.setdefault(task.assignee, []).append(task.face)
    for person, theirs in lost.items():
        what, url = _describe(case, theirs)
        notify(user, [person], case.id, f"reassigned your work on {what}", url)
    earlier.delete()


def _announce(user: User, case: Case, person: User, faces: list[Face], independent: bool, note: str) -> None:
    (what, url), how = _describe(case, faces), ", to annotate independently" if independent else ""
    notify(
        user, [person], case.id, f"assigned you {what}{how}", url if len(faces) == 1 else reverse("my-tasks")
    )
    details = {"assignee": person.username, "faces": [face.id for face in faces], "note": note}
    subject = faces[0].id if len(faces) == 1 else None
    text = f"Assigned {what} to {person}{how}"
    record(user, "task.assigned", case.id, subject, text, url, independent=independent, **details)


def _describe(case: Case, faces: list[Face]) -> tuple[str, str]:
    if len(faces) == 1:
        return name_of(faces[0]), page_of_team(faces[0])
    return f"{len(faces)} faces", reverse("case-tasks", args=[case.id])
