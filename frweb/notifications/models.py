from django.db import models
from django.urls import reverse

from frweb.accounts.models import User
from frweb.core.models import Record


class Notification(Record):
    """Something that a colleague did. It quotes no comment, so it shows nothing that its page would not."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    case_id = models.UUIDField()
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField(help_text="What the actor did, such as “approved a.jpg, face 1”.")
    url = models.CharField(max_length=200, help_text="The page that it is about.")
    is_read = models.BooleanField(default=False)

    class Meta:
        ordering = ("-created_at",)
        indexes = (models.Index(fields=["user", "is_read"]),)

    def __str__(self) -> str:
        return f"{self.actor} {self.text}"

    def get_absolute_url(self) -> str:
        return reverse("notification", args=[self.id])
