import uuid

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from frweb.core.models import Record


class User(AbstractUser):
    """Administrators are superusers. They manage accounts, and see only the cases they are members of."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    full_name = models.CharField(max_length=100, blank=True)
    post = models.CharField(max_length=100, blank=True)
    # The one password link that counts. Clearing these, or giving another, ends it.
    link_given_at = models.DateTimeField(null=True, editable=False)
    link_given_by = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")

    # Set on the user of a request that came with a token. `audit.services.record` adds it to each entry.
    acting_through: str = ""

    class Meta:
        ordering = ("username",)
        constraints = (
            # Logging in ignores case, so two names must differ by more than that.
            models.UniqueConstraint(
                Lower("username"),
                name="one_user_per_name",
                violation_error_message="A user with that username already exists.",
            ),
        )

    @property
    def has_live_link(self) -> bool:
        if self.link_given_at is None or (self.last_login and self.last_login > self.link_given_at):
            return False
        return (timezone.now() - self.link_given_at).total_seconds() < settings.PASSWORD_RESET_TIMEOUT


class Tokens(models.QuerySet["Token"]):
    def live(self) -> "Tokens":
        return self.filter(revoked_at=None, expires_at__gt=timezone.now())


class Token(Record):
    """Lets a script act as its user, within its scopes. The secret itself is kept nowhere."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField()
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    objects = Tokens.as_manager()

    class Meta:
        ordering = ("-created_at",)

    def __str__(self) -> str:
        return self.name

    @property
    def is_live(self) -> bool:
        return self.revoked_at is None and self.expires_at > timezone.now()
