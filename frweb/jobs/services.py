"""Changes to job rows. Each is a conditional update, so that any number of processes may race."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from frweb.core.errors import RefusedError
from frweb.jobs.celery import GENERAL_QUEUE, RUN_JOB, app
from frweb.jobs.handlers import Commit
from frweb.jobs.models import Job, JobOwner, State

HEARTBEAT_SECONDS = 5
STALE_AFTER = timedelta(seconds=8 * HEARTBEAT_SECONDS)
RESEND_AFTER = timedelta(minutes=5)
MAX_ATTEMPTS = 3
BULK_AFTER = 3
GAVE_UP = f"The worker stopped during each of {MAX_ATTEMPTS} attempts. It may have run out of memory."


def enqueue(
    kind: str,
    requester: UUID | None = None,
    queue: str = GENERAL_QUEUE,
    is_bulk: bool = False,
    **arguments: str,
) -> Job:
    """A job is bulk if it is said to be, or if its requester has several of its kind waiting already."""
    waiting = Job.objects.filter(state=State.QUEUED, kind=kind, requester=requester)
    is_bulk = is_bulk or (requester is not None and waiting[BULK_AFTER - 1 :].exists())
    job = Job.objects.create(
        kind=kind, arguments=arguments, requester=requester, queue=queue, is_bulk=is_bulk
    )
    _wake_worker(job.id, queue)
    return job


@transaction.atomic
def retry(owner: JobOwner) -> None:
    """Queue a failed job's work again. The failed row stays, as the record of what happened."""
    owner.refresh_from_db(from_queryset=type(owner)._default_manager.select_for_update())
    if owner.job.state != State.FAILED:
        raise RefusedError(f"Only failed work can be tried again, and this is {owner.job.state}.")
    failed = owner.job
    owner.job = enqueue(failed.kind, failed.requester, failed.queue, failed.is_bulk, **failed.arguments)
    owner.save(update_fields=["job"])


def cancel(job: Job, cause: str) -> bool:
    """End a job as failed, and say whether it was still pending. `cause` reads "Cancelled by ...".

    A running attempt stops at its next stage, and its result is never committed.
    """
    pending = Job.objects.filter(pk=job.pk, state__in=[State.QUEUED, State.RUNNING])
    is_cancelled = pending.update(state=State.FAILED, error=cause, finished_at=timezone.now())
    job.refresh_from_db()
    return bool(is_cancelled)


@transaction.atomic
def claim(job_id: UUID | str) -> Job | None:
    """Start the next attempt, unless another worker has."""
    queued = Job.objects.filter(pk=job_id, state=State.QUEUED)
    claimed = queued.update(state=State.RUNNING, attempt=F("attempt") + 1, seen_at=timezone.now())
    return Job.objects.get(pk=job_id) if claimed else None


def claim_urgent(queues: Collection[str]) -> Job | None:
    """The oldest job that somebody is waiting for. Its own message will later find nothing to do."""
    urgent = Job.objects.filter(state=State.QUEUED, is_bulk=False, queue__in=queues).order_by("created_at")
    return next(filter(None, map(claim, urgent.values_list("id", flat=True))), None)


def beat(job: Job, **changes: str) -> bool:
    """Say that the attempt is alive. False if it is no longer the current one."""
    return bool(_current(job).update(seen_at=timezone.now(), **changes))


@transaction.atomic
def finish(job: Job, commit: Commit) -> None:
    if _current(job).update(state=State.DONE, finished_at=timezone.now()):
        commit()


def fail(job: Job, message: str) -> None:
    _current(job).update(state=State.FAILED, error=message, finished_at=timezone.now())


def sweep(resend_after: timedelta = RESEND_AFTER) -> None:
    """Queue again the jobs whose worker died, and resend those whose message may have been lost."""
    now = timezone.now()
    stale = Job.objects.filter(state=State.RUNNING, seen_at__lt=now - STALE_AFTER)
    stale.filter(attempt__gte=MAX_ATTEMPTS).update(state=State.FAILED, error=GAVE_UP, finished_at=now)
    forgotten = Job.objects.filter(state=State.QUEUED, seen_at__lte=now - resend_after)
    due = stale | forgotten
    for job_id, queue in due.order_by("created_at").values_list("id", "queue"):
        if due.filter(pk=job_id).update(state=State.QUEUED, stage="", seen_at=now):
            _wake_worker(job_id, queue)


def _current(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt)


def _wake_worker(job_id: UUID, queue: str) -> None:
    def send() -> None:
        app.send_task(RUN_JOB, args=[str(job_id)], queue=queue, ignore_result=True)

    # Robust: if the broker is down the row still stands, and the sweep sends it later.
    transaction.on_commit(send, robust=True)
