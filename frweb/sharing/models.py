from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from frweb.cases.models import EXAMINING_ROLES
from frweb.core.models import Record
from frweb.recoveries.models import Recovery

MOST_WRONG_PASSWORDS = 20


class State(models.TextChoices):
    LIVE = "live"
    EXPIRED = "expired"
    REVOKED = "revoked"
    CLOSED = "closed", "Ended when the case was closed"
    LOCKED = "locked", "Locked by wrong passwords"
    SUSPENDED = "suspended"


class Link(Record):
    """Shows one recovered face to whoever has its token. Its id alone opens nothing."""

    recovery = models.ForeignKey(Recovery, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField(help_text="From 1, within the recovery.")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    recipient = models.CharField(
        max_length=200, blank=True, help_text="Whom it is for. Only members see this."
    )
    token_sha256 = models.CharField(max_length=64)
    password = models.CharField(max_length=200, blank=True, help_text="Hashed as a user's is.")
    allows_download = models.BooleanField(default=False)
    embedding_site = models.CharField(
        max_length=270, blank=True, help_text="The one origin that may frame it."
    )
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    visits = models.PositiveIntegerField(default=0)
    last_visit_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("-created_at",)
        constraints = (models.UniqueConstraint(fields=["recovery", "number"], name="one_link_per_number"),)

    def __str__(self) -> str:
        return f"link {self.number} to {self.recovery}"

    def get_absolute_url(self) -> str:
        return reverse("shared", args=[self.id])

    @property
    def has_password(self) -> bool:
        return bool(self.password)

    @property
    def state(self) -> State:
        """Needs `selectors.in_full`."""
        if self.revoked_at:
            return State.REVOKED
        if (
            closed_at := self.recovery.case.last_closed_at
        ) and self.created_at <= closed_at < self.expires_at:
            return State.CLOSED
        if self.expires_at <= timezone.now():
            return State.EXPIRED
        if len(self.wrong_passwords.all()) >= MOST_WRONG_PASSWORDS:
            return State.LOCKED
        return State.SUSPENDED if self.why_suspended else State.LIVE

    @property
    def why_suspended(self) -> str:
        case = self.recovery.case
        examiners = {each.user_id for each in case.memberships.all() if each.role in EXAMINING_ROLES}
        if not (self.created_by.is_active and self.created_by_id in examiners):
            return f"{self.created_by}, who made it, is no longer an examiner of the case."
        return "The case is closed." if case.is_closed else why_unfit(self.recovery)


class WrongPassword(Record):
    """Counted for the link and in the database, so no other address, cookie or restart clears it."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="wrong_passwords")

    def __str__(self) -> str:
        return f"at {self.created_at}"


def why_unfit(recovery: Recovery) -> str:
    """An outsider cannot be shown these warnings, and so is not shown the face."""
    return "This recovery has no result." if recovery.summary is None else " ".join(recovery.doubts)
