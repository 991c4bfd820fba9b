import uuid

from django.db import models


class Record(models.Model):
    """A row whose key cannot be guessed, and gives away neither order nor count."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
