from django.db import models

from frweb.core.models import Record


class StoredFile(Record):
    """Bytes that are written once and never changed. One row owns each: cases share no files."""

    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.key

    @property
    def key(self) -> str:
        """The object's name in the storage. No user's text is part of it."""
        return f"{self.id.hex[:2]}/{self.id.hex}"


class Discarded(models.Model):
    """An object whose row is gone, until the storage has deleted it too."""

    id = models.UUIDField(primary_key=True)

    def __str__(self) -> str:
        return self.key

    @property
    def key(self) -> str:
        return StoredFile(id=self.id).key
