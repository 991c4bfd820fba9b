"""The end of an independent round: its consensus, or its cancellation."""

from typing import Any

import numpy as np
from django.db import transaction

from frweb.accounts.models import User
from frweb.annotations import services as annotations
from frweb.annotations.models import Origin, Revision
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.reviews.models import Round, Stage, Task, name_of
from frweb.reviews.services import lock_tasks, log, tell
from recovery_engine.api.faces import Consensus, agree_on_mask, agree_on_points


@transaction.atomic
def conclude(user: User, round_: Round, without_the_rest: bool = False) -> None:
    """Save the consensus of what was handed in as the face's newest revision, which then awaits review."""
    face, tasks = round_.face, _close(user, round_)
    done = {
        task.assignee: task.handed_in for task in tasks if task.stage == Stage.HANDED_IN and task.handed_in
    }
    awaited = [str(task.assignee) for task in tasks if task.assignee not in done and not task.is_stranded]
    if len(done) < 2:
        raise RefusedError(
            "A consensus needs two annotations that were handed in. Wait, or cancel the round."
        )
    if awaited and not without_the_rest:
        raise RefusedError(f"The round still waits for {', '.join(awaited)}.")
    points, hidden, placed = (
        np.stack([getattr(revision, part) for revision in done.values()])
        for part in ("points68", "hidden", "placed")
    )
    agreed = agree_on_points(points, hidden, placed)
    mask, overlap = agree_on_mask(revision.hidden_area() for revision in done.values())
    by_person, names = placed.max(0), ", ".join(map(str, done))
    sigma = np.where(by_person, agreed.sigma, np.nan)
    round_.consensus = annotations.save_whole(
        user, face, Origin.CONSENSUS, agreed.points, agreed.hidden, sigma, mask, by_person, f"Of {names}"
    )
    round_.disagreement = {**_disagreement(agreed, done), "mask_overlap": overlap}
    round_.save()
    round_.contributors.set(done)
    annotations.keep(round_.consensus)
    face.tasks.exclude(assignee__in=done).delete()
    face.tasks.update(line=None)
    text = f"Ended the independent round on {name_of(face)} with the consensus of {names}"
    log(user, face, "round.concluded", text, revision=round_.consensus.number, left_out=awaited)
    tell(user, [task.assignee for task in tasks], face, "ended the independent round on")


@transaction.atomic
def cancel(user: User, round_: Round) -> None:
    """The shared annotation stays as it was. Each person's work stays in the history."""
    face, tasks = round_.face, _close(user, round_)
    face.tasks.all().delete()
    log(user, face, "round.cancelled", f"Cancelled the independent round on {name_of(face)}")
    tell(user, [task.assignee for task in tasks], face, "cancelled the independent round on")


def _close(user: User, round_: Round) -> list[Task]:
    require_examiner(user, round_.face.exhibit.case)
    tasks = lock_tasks(round_.face)
    if not Round.objects.filter(pk=round_.pk, is_open=True).update(is_open=False):
        raise RefusedError("This round has ended already.")
    round_.is_open = False
    for line in round_.face.lines.filter(is_open=True):
        annotations.close_line(line)
    return tasks


def _disagreement(agreed: Consensus, revisions: dict[User, Revision]) -> dict[str, Any]:
    rows = np.column_stack([agreed.points, agreed.ellipses, agreed.sigma]).round(2).tolist()
    points = [
        {**dict(zip(("x", "y", "rx", "ry", "angle", "sigma"), row, strict=True)), "hidden": bool(hidden)}
        for row, hidden in zip(rows, agreed.hidden, strict=True)
    ]
    people = []
    for person, revision in revisions.items():
        compared = ~(agreed.hidden | revision.hidden)
        distances = np.linalg.norm(revision.points68 - agreed.points, axis=1)[compared]
        people.append(
            {
                "username": person.username,
                "revision": str(revision.id),
                "placed": int(revision.placed.sum()),
                "furthest": round(float(distances.max(initial=0)), 2),
                "points": [None if point.hidden else [point.x, point.y] for point in revision.landmarks],
            }
        )
    return {"points": points, "people": people}
