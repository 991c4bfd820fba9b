from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from frweb.core.models import Record
from frweb.core.searching import folded

LONGEST_TAG = 40


class Status(models.TextChoices):
    OPEN = "open"
    ON_HOLD = "on_hold", "On hold"
    CLOSED = "closed"


class Case(Record):
    # Not unique: refusing a number that is in use would tell a non-member of that case.
    reference = models.CharField(max_length=60, blank=True, help_text="Made up, if you give none.")
    title = models.CharField(max_length=200)
    purpose = models.TextField(max_length=2000, blank=True, help_text="Why these faces are examined.")
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    notes = models.TextField(max_length=20_000, blank=True)
    search_text = models.TextField(editable=False, default="")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    retain_until = models.DateField(
        null=True, blank=True, db_index=True, help_text="The last day, in UTC. After it the case is due."
    )
    reminded_of = models.DateField(null=True, editable=False, help_text="The date whose passing was told.")
    last_closed_at = models.DateTimeField(null=True, editable=False, help_text="It stays after a reopening.")
    held_at = models.DateTimeField(null=True, help_text="When its legal hold was placed, if it has one.")
    held_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    hold_reason = models.CharField(max_length=500, blank=True)
    erased_at = models.DateTimeField(null=True, db_index=True, help_text="A job is deleting its rows.")
    erased_numbers = models.JSONField(
        default=dict, editable=False, help_text="For each kind of row, the highest number that was erased."
    )

    class Meta:
        ordering = ("-created_at",)

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:  # noqa: ANN401
        self.search_text = folded("\n".join([self.reference, self.title, self.purpose, self.notes]))
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.id])

    @property
    def is_closed(self) -> bool:
        return self.status == Status.CLOSED

    @property
    def is_held(self) -> bool:
        return self.held_at is not None

    @property
    def is_past_retention(self) -> bool:
        return self.retain_until is not None and self.retain_until < timezone.now().date()

    @property
    def is_due(self) -> bool:
        return self.is_past_retention and not self.is_held

    @property
    def code(self) -> str:
        """Stands for the case where its reference, which may be a name, must not be shown or kept."""
        return self.id.hex[:6].upper()

    @property
    def tag_names(self) -> list[str]:
        return sorted(tag.name for tag in self.tags.all())


class Tag(Record):
    case = models.ForeignKey(Case, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=LONGEST_TAG, help_text="In lower case.")
    search_text = models.TextField(editable=False)

    class Meta:
        ordering = ("name",)
        constraints = (models.UniqueConstraint(fields=["case", "name"], name="one_tag_per_name"),)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    """Each role may do all that those below it may."""

    OWNER = "owner"
    EXAMINER = "examiner"
    ANNOTATOR = "annotator"
    VIEWER = "viewer"


ROLE_MEANINGS = {
    Role.OWNER: "Also manages members, status and erasure",
    Role.EXAMINER: "Also adds evidence, assigns, approves and recovers",
    Role.ANNOTATOR: "Also annotates and comments",
    Role.VIEWER: "Sees and downloads",
}
EXAMINING_ROLES = (Role.OWNER, Role.EXAMINER)
ANNOTATING_ROLES = (*EXAMINING_ROLES, Role.ANNOTATOR)


class Membership(Record):
    case = models.ForeignKey(Case, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        ordering = ("created_at",)
        constraints = (models.UniqueConstraint(fields=["case", "user"], name="one_role_per_member"),)

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    @property
    def can_annotate(self) -> bool:
        return self.role in ANNOTATING_ROLES and not self.case.is_closed

    @property
    def can_examine(self) -> bool:
        return self.role in EXAMINING_ROLES and not self.case.is_closed

    @property
    def can_manage(self) -> bool:
        return self.role == Role.OWNER


class Blinding(Record):
    """While this row exists, the case is hidden from the user, as if they were no member.

    It is apart from `Membership` so that neither joining nor leaving and rejoining lifts it.
    """

    case = models.ForeignKey(Case, models.CASCADE, related_name="blindings")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="blindings")

    def __str__(self) -> str:
        return f"{self.user} is blind"


class Visit(Record):
    """When a user last opened one of a case's tabs or lists. It outlives their membership."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="visits")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["case", "user"], name="one_visit_per_user"),)

    def __str__(self) -> str:
        return f"{self.user} at {self.at}"
