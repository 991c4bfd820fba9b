"""Finds the rows that an erasure takes by following foreign keys, so that a new table is taken too."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet, Sum

from frweb.cases.models import Case
from frweb.evidence.models import Face
from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.jobs import services as jobs
from frweb.jobs.models import Job, State
from frweb.notifications.models import Notification
from frweb.operations.table_scans import keys_to
from frweb.searches.models import Candidate, Comparison

CANCELLED = "Cancelled by an erasure."
_IDS_A_QUERY = 900
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# A search or a comparison stands without the copy of the photo that it gave.
_LOOSE = (Candidate._meta.get_field("reference"), Comparison._meta.get_field("reference"))


class Doomed:
    """Rows of one case, with every row that points to them. It never reaches into another case."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._ids: defaultdict[type[Model], set[Any]] = defaultdict(set)

    def add(self, rows: QuerySet) -> bool:
        """Whether any of them was new."""
        model = rows.model
        new = set(rows.order_by().values_list("pk", flat=True)) - self._ids[model]
        self._ids[model] |= new
        for key in keys_to(model):
            if key not in _LOOSE:
                for batch in _batches(new):
                    self.add(self._in_this_case(key.model).filter(**{f"{key.name}__in": batch}))
        return bool(new)

    def ids(self, model: type[Model]) -> set[Any]:
        return self._ids.get(model, set())

    def rows(self, model: type[Model]) -> Iterator[QuerySet]:
        """In batches, since a query takes only so many values."""
        return (model._base_manager.filter(pk__in=batch) for batch in _batches(self.ids(model)))

    def count(self, model: type[Model], **lookups: object) -> int:
        return sum(rows.filter(**lookups).count() for rows in self.rows(model))

    def is_named_in(self, text: str) -> bool:
        """Whether the text holds the id of any of these rows."""
        return any(UUID(found) in ids for found in _UUID.findall(text) for ids in self._ids.values())

    def stored_bytes(self) -> int:
        stored = (StoredFile.objects.filter(pk__in=batch) for batch in _batches(self._owned(StoredFile)))
        return sum(rows.aggregate(size=Sum("size", default=0))["size"] for rows in stored)

    def cancel_jobs(self) -> None:
        for batch in _batches(self._owned(Job)):
            for job in Job.objects.filter(pk__in=batch, state__in=[State.QUEUED, State.RUNNING]):
                jobs.cancel(job, CANCELLED)

    def delete(self) -> None:
        """In a transaction. It fails at its commit if a row has come to point to these meanwhile.

        The objects of their files are left to `files.delete_discarded`.
        """
        file_ids, job_ids = self._owned(StoredFile), self._owned(Job) | self._earlier_jobs()
        for key in _LOOSE:
            for batch in _batches(self.ids(Face)):
                key.model._base_manager.filter(**{f"{key.name}__in": batch}).update(**{key.name: None})
        for batch in _batches(self._notifications()):
            Notification.objects.filter(pk__in=batch).delete()
        for model in self._ids:
            for rows in self.rows(model):
                rows._raw_delete(rows.db)  # `delete` would refuse, since evidence is protected
        for batch in _batches(job_ids):
            Job.objects.filter(pk__in=batch).delete()
        for batch in _batches(file_ids):
            files.discard_later(batch)

    def numbers(self, model: type[Model]) -> list[int]:
        return sorted(n for rows in self.rows(model) for n in rows.values_list("number", flat=True))

    def highest_numbers(self) -> dict[str, int]:
        """Of the kinds of row that are numbered within the case."""
        numbered = [model for model in self._ids if {"case", "number"} <= _names_in(model)]
        return {model._meta.label_lower: max(found) for model in numbered if (found := self.numbers(model))}

    def _in_this_case(self, model: type[Model]) -> QuerySet:
        rows = model._base_manager.all()
        return rows.filter(case=self.case) if "case" in _names_in(model) else rows

    def _owned(self, target: type[Model]) -> set[UUID]:
        owned: set[UUID] = set()
        for key in keys_to(target):
            for rows in self.rows(key.model):
                owned.update(filter(None, rows.values_list(key.name, flat=True)))
        return owned

    def _earlier_jobs(self) -> set[UUID]:
        """Work that is tried again leaves its failed job behind, whose error may name a file."""
        failed = Job.objects.filter(state=State.FAILED).values_list("pk", "arguments")
        return {pk for pk, arguments in failed.iterator() if self.is_named_in(str(arguments))}

    def _notifications(self) -> set[UUID]:
        """A verifier's belong to no case, and are known by their address."""
        own = Notification.objects.filter(case_id=self.case.id)
        told = (own | Notification.objects.filter(case_id=None)).values_list("pk", "case_id", "url")
        whole = self.ids(Case)
        return {pk for pk, case_id, url in told.iterator() if case_id in whole or self.is_named_in(url)}


def _names_in(model: type[Model]) -> set[str]:
    return {field.name for field in model._meta.concrete_fields}


def _batches(ids: Collection[Any]) -> Iterator[list[Any]]:
    rest = iter(ids)
    while batch := list(itertools.islice(rest, _IDS_A_QUERY)):
        yield batch
