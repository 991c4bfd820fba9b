import json
import uuid
from typing import Any, NoReturn

from django.db import models

from frweb.audit.hashing import ORIGIN

# Stands for a case in the log of what belongs to none: accounts and face models.
SITE = uuid.UUID(int=0)
# The entries that account for erased text: of their subject, of those that they list, of all before them.
ERASED, PERSON_ERASED, CASE_ERASED = "log.erased", "person.erased", "case.erased"


class Chain(models.Model):
    """The end of one case's log. Writers queue on this row, and it shows when the last entries are gone."""

    case_id = models.UUIDField(primary_key=True)
    length = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, default=ORIGIN)
    is_closed = models.BooleanField(default=False, help_text="Its case was erased. It takes no more entries.")

    def __str__(self) -> str:
        return f"{self.length} entries"


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise TypeError("The log is append-only.")


class Entries(models.QuerySet["Entry"]):
    update = delete = _refuse

    def erase_text(self) -> None:
        super().update(salt="", actor_name="", text="", url="", details="")


class Entry(models.Model):
    """One thing that happened. It has no foreign keys, so it outlives whatever it names."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case_id = models.UUIDField()
    number = models.PositiveBigIntegerField(help_text="From 1, within the case.")
    at = models.DateTimeField()
    actor_id = models.UUIDField(null=True, help_text="Null for the worker and the command line.")
    action = models.CharField(max_length=100)
    subject_id = models.UUIDField(null=True)

    # The erasable payload. Details are JSON as text, because a database may rewrite a JSON column.
    salt = models.CharField(max_length=32, blank=True)
    actor_name = models.TextField(blank=True)
    text = models.TextField(blank=True)
    url = models.TextField(blank=True)
    details = models.TextField(blank=True)

    text_sha256 = models.CharField(max_length=64)
    previous_sha256 = models.CharField(max_length=64)
    sha256 = models.CharField(max_length=64)

    objects = Entries.as_manager()

    class Meta:
        ordering = ("-number",)
        verbose_name_plural = "entries"
        constraints = (models.UniqueConstraint(fields=["case_id", "number"], name="one_entry_per_number"),)
        # For the log page's filters, since a gallery's log has an entry for each of a million people.
        indexes = (models.Index(fields=["case_id", "action"]), models.Index(fields=["case_id", "actor_id"]))

    def __str__(self) -> str:
        return f"{self.number} {self.action}"

    def save(self, **options: Any) -> None:  # noqa: ANN401
        if not self._state.adding:
            _refuse()
        super().save(**options)

    delete = _refuse

    @property
    def is_erased(self) -> bool:
        return not any((self.salt, self.actor_name, self.text, self.url, self.details))

    @property
    def facts(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.details or "{}"))
        except (ValueError, TypeError):  # a log that was tampered with must still open
            return {"unreadable": self.details}

    @property
    def shown_facts(self) -> list[tuple[str, str]]:
        return [(name.replace("_", " ").capitalize(), _shown(value)) for name, value in self.facts.items()]


def _shown(value: object) -> str:
    if isinstance(value, dict) and value.keys() == {"from", "to"}:
        return f"{_shown(value['from'])} → {_shown(value['to'])}"
    if value in (None, "", [], {}):
        return "(none)"
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
