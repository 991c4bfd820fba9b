"""Checks signed opinions, reports and originals against the hashes that the logs took of them.

That finds a change even where the row's own hash was changed to fit.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import F, QuerySet

from frweb.audit.models import Entry
from frweb.evidence.models import Exhibit
from frweb.examinations.models import Examination, Opinion, Verification
from frweb.galleries.models import Photo
from frweb.operations.table_scans import pages
from frweb.reports.models import Report


def faults() -> Iterator[str]:
    """Call it in a snapshot. An entry whose text was erased holds no hash, and so says nothing."""
    for model in (Examination, Verification):
        for opinion in _each(model._default_manager.exclude(signed_at=None, sha256="")):
            if not _is_as_signed(opinion):
                yield f"{_named(opinion)} is not as it was signed."
    for entry in _each(Entry.objects.filter(action__in=_CHECKS).exclude(details="")):
        try:
            if changed := _CHECKS[entry.action](entry):
                yield f"{_named(changed)} is not as entry {entry.number} of its case's log records it."
        except (ObjectDoesNotExist, ValidationError):
            yield f"Case {entry.case_id} has lost what its log entry {entry.number} records: {entry.action}."
    for photo in Photo.objects.exclude(sha256=F("original__sha256")).order_by("pk"):
        yield f"Photo {photo.id} in gallery {photo.gallery_id} is not the one that was enrolled."


def _each(rows: QuerySet) -> Iterator[Any]:
    return itertools.chain.from_iterable(pages(rows))


def _is_as_signed(opinion: Opinion) -> bool:
    try:
        return opinion.sha256 == opinion.content_sha256
    except ObjectDoesNotExist:
        return False


def _named(row: Opinion | Report | Exhibit) -> str:
    """By numbers and ids alone, since an operator may be no member of the case."""
    return f"{str(row._meta.verbose_name).capitalize()} {row.pk}"


def _changed_examination(entry: Entry) -> Examination | None:
    examination = Examination.objects.get(pk=str(entry.subject_id))
    return None if examination.sha256 == entry.facts.get("sha256") else examination


def _changed_verification(entry: Entry) -> Verification | None:
    verification = Verification.objects.get(pk=str(entry.facts.get("verification")))
    return None if verification.sha256 == entry.facts.get("sha256") else verification


def _changed_report(entry: Entry) -> Report | None:
    """An annex may have gone with a person who was erased."""
    report, logged = Report.objects.select_related("pdf", "bundle").get(pk=str(entry.subject_id)), entry.facts
    hashes = [stored and stored.sha256 for stored in (report.pdf, report.bundle)]
    annexes = set(report.annexes.values_list("pdf__sha256", flat=True))
    is_same = hashes == [logged.get("sha256"), logged.get("bundle_sha256")]
    return None if is_same and annexes <= set(logged.get("annexes", [])) else report


def _changed_original(entry: Entry) -> Exhibit | None:
    exhibit = Exhibit.objects.select_related("original").get(pk=str(entry.subject_id))
    return None if exhibit.original.sha256 == entry.facts.get("sha256") else exhibit


_CHECKS: dict[str, Callable[[Entry], Opinion | Report | Exhibit | None]] = {
    "examination.signed": _changed_examination,
    "verification.signed": _changed_verification,
    "report.made": _changed_report,
    "exhibit.added": _changed_original,
}
