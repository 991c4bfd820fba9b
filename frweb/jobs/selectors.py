"""The workers. They belong to no case, so the caller checks that the user is an administrator."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now

from frweb.jobs.models import Job, State, WorkerProcess

MISSED_BEATS = 8


@dataclass(frozen=True)
class WorkerStatus:
    process: WorkerProcess
    is_alive: bool
    job: Job | None


def silence_allowed() -> timedelta:
    return timedelta(seconds=MISSED_BEATS * settings.JOB_HEARTBEAT_SECONDS)


def is_silent() -> Q:
    """Of a worker or a running job: its heartbeat has stopped."""
    return Q(seen_at__lt=Now() - silence_allowed())


def workers() -> list[WorkerStatus]:
    current = {job.worker: job for job in Job.objects.filter(state=State.RUNNING, is_giving_way=False)}
    processes = WorkerProcess.objects.annotate(is_alive=~is_silent()).order_by("-is_alive", "host", "pid")
    return [WorkerStatus(each, each.is_alive, current.get(each.id)) for each in processes]
