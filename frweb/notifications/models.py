from django.db import models
from django.urls import reverse

from frweb.accounts.models import User
from frweb.core.models import Record


class Notification(Record):
    """Something that a colleague did, or that frweb noticed."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    case_id = models.UUIDField(null=True, help_text="Null for a verifier, who must not learn the case.")
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField(help_text="What the actor did, such as “approved a.jpg, face 1”.")
    url = models.CharField(max_length=200, help_text="The page that it is about.")
    is_read = models.BooleanField(default=False)

    class Meta:
        ordering = ("-created_at",)
        indexes = (models.Index(fields=["user", "is_read"]),)

    def __str__(self) -> str:
        return f"{self.sender} {self.deed}"

    @property
    def sender(self) -> str:
        return str(self.actor or "frweb")

    @property
    def deed(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def quote(self) -> str:
        """The start of the comment that it tells of, which is the second line of `text`."""
        return self.text.partition("\n")[2]

    def get_absolute_url(self) -> str:
        return reverse("notification", args=[self.id])
