from django.db import models

from frweb.core.models import Record
from frweb.jobs.celery import GENERAL_QUEUE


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
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    stage = models.CharField(max_length=50, blank=True, help_text="The last stage that was started.")
    attempt = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Why the job failed, fit to show.")
    # When it was last sent to the broker, while queued; its worker's last heartbeat, while running.
    seen_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def is_pending(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)


class JobOwner(Record):
    """A row that a job completes."""

    job = models.OneToOneField(Job, models.PROTECT, related_name="+")

    class Meta:
        abstract = True
