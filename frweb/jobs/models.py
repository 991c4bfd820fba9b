from django.db import models

from frweb.core.models import Record
from frweb.jobs.celery import GENERAL_QUEUE

CANCELLED = "Cancelled"
"""How the cause of every cancelled job begins."""


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(Record):
    kind = models.CharField(max_length=50)
    arguments = models.JSONField()
    queue = models.CharField(max_length=20, default=GENERAL_QUEUE)
    requester = models.UUIDField(null=True, blank=True)
    is_bulk = models.BooleanField(default=False, help_text="Other jobs go ahead of it.")
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=50, blank=True, help_text="The last stage that was started.")
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0, help_text="The attempts during which its worker died.")
    is_giving_way = models.BooleanField(default=False, help_text="Its worker is doing a more urgent job.")
    worker = models.UUIDField(null=True, blank=True, help_text="The process of its last attempt.")
    error = models.TextField(blank=True, help_text="Why the job failed, fit to show.")
    # Its worker's last heartbeat, by the database's clock, since those of the workers' machines may differ.
    seen_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True, help_text="When its last attempt began.")
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = (models.Index(fields=["state", "is_bulk", "created_at"], name="jobs_in_turn"),)

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def is_pending(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def is_cancelled(self) -> bool:
        return self.error.startswith(CANCELLED)

    @property
    def status_label(self) -> str:
        """What a list says of work that has no result."""
        return CANCELLED if self.is_cancelled else "Failed" if self.error else "Under way"


class JobOwner(Record):
    """A row that a job completes."""

    job = models.OneToOneField(Job, models.PROTECT, related_name="+")

    class Meta:
        abstract = True


class WorkerProcess(Record):
    """A worker, from its start until it is stopped. One whose machine died stays listed for a day."""

    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    device = models.CharField(max_length=100)
    queues = models.JSONField()
    version = models.CharField(max_length=100)
    seen_at = models.DateTimeField(help_text="Its last heartbeat, by the database's clock.")

    def __str__(self) -> str:
        return f"{self.host}:{self.pid}"
