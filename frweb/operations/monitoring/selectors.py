"""The queues and jobs as an administrator may see them: with no case, file name or cause of failure."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Avg, Count, F, Min, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from frweb.accounts.models import User
from frweb.jobs.celery import QUEUES
from frweb.jobs.models import CANCELLED, Job, State
from frweb.jobs.selectors import WorkerStatus

RECENT = timedelta(hours=24)
_PENDING = (State.QUEUED, State.RUNNING)


@dataclass(frozen=True)
class Queue:
    name: str
    workers: int
    waiting: int = 0
    running: int = 0
    oldest: datetime | None = None

    @property
    def longest_wait(self) -> timedelta:
        return max(timezone.now() - self.oldest, timedelta()) if self.oldest else timedelta()


def queues(workers: list[WorkerStatus]) -> list[Queue]:
    is_waiting = Q(state=State.QUEUED)
    rows = (
        Job.objects.filter(state__in=_PENDING)
        .values("queue")
        .annotate(
            waiting=Count("pk", filter=is_waiting),
            running=Count("pk", filter=~is_waiting),
            oldest=Min("created_at", filter=is_waiting),
        )
    )
    by_name = {row["queue"]: (row["waiting"], row["running"], row["oldest"]) for row in rows}
    taken = [each.process.queues for each in workers if each.is_alive]
    return [Queue(name, sum(name in each for each in taken), *by_name.get(name, ())) for name in QUEUES]


def pending_jobs() -> QuerySet[Job]:
    """Those that run, then the others in about the order in which they will."""
    username = User.objects.filter(pk=OuterRef("requester")).values("username")
    pending = Job.objects.filter(state__in=_PENDING).annotate(asked_by=Subquery(username))
    return pending.order_by("-state", "is_bulk", "created_at", "pk")


def recent_jobs() -> list[dict[str, Any]]:
    """For each kind, how those that were asked for lately have ended."""
    is_done, is_cancelled = Q(state=State.DONE), Q(error__startswith=CANCELLED)
    ended = Job.objects.filter(
        state__in=[State.DONE, State.FAILED],
        is_bulk__in=[False, True],  # so that the index reaches the time
        created_at__gte=timezone.now() - RECENT,
    )
    rows = ended.values("kind").annotate(
        done=Count("pk", filter=is_done),
        failed=Count("pk", filter=~is_done & ~is_cancelled),
        cancelled=Count("pk", filter=is_cancelled),
        wait=Avg(F("started_at") - F("created_at"), filter=is_done),
        work=Avg(F("finished_at") - F("started_at"), filter=is_done),
    )
    return [dict(row) for row in rows.order_by("-done", "kind")]


def jobs_by_state() -> dict[str, int]:
    counted = Job.objects.values_list("state").annotate(count=Count("*"))
    return dict.fromkeys(State.values, 0) | dict(counted)
