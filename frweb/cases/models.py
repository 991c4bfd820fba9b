from django.conf import settings
from django.db import models
from django.urls import reverse

from frweb.core.models import Record


class Case(Record):
    title = models.CharField(max_length=200)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        ordering = ("-created_at",)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.id])


class Role(models.TextChoices):
    OWNER = "owner"
    EXAMINER = "examiner"
    VIEWER = "viewer"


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
    def can_examine(self) -> bool:
        return self.role in (Role.OWNER, Role.EXAMINER)

    @property
    def can_manage(self) -> bool:
        return self.role == Role.OWNER
