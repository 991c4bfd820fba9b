"""Finds entries that were edited, removed or reordered behind frweb's back."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from frweb.audit import hashing
from frweb.audit.models import ERASED, SITE, Chain, Entry

MAX_FAULTS = 20


@dataclass(frozen=True)
class Verdict:
    length: int
    sha256: str
    faults: list[str]

    @property
    def intact(self) -> bool:
        return not self.faults


def check(case_id: UUID, noted_sha256: str = "") -> Verdict:
    """A hash that was noted elsewhere also exposes a log that was rewritten whole, with new hashes."""
    end = _end_of(case_id)
    try:
        faults = list(itertools.islice(_faults(end), MAX_FAULTS))
    except (ValueError, TypeError, AttributeError):
        faults = ["An entry holds a value that frweb cannot have written."]
    if noted_sha256 and not Entry.objects.filter(case_id=case_id, sha256=noted_sha256.lower()).exists():
        faults.append("No entry has the hash that you noted. If it is this log's, the log was rewritten.")
    return Verdict(end.length, end.sha256, faults)


def _end_of(case_id: UUID) -> Chain:
    return Chain.objects.filter(case_id=case_id).first() or Chain(case_id=case_id)


def _faults(end: Chain) -> Iterator[str]:
    """Others may append meanwhile, so this takes no lock, and allows for entries after `end`."""
    rows = Entry.objects.filter(case_id=end.case_id).order_by("number")
    number, sha256 = 0, hashing.ORIGIN
    erased: dict[UUID | None, int] = {}
    for entry in rows.iterator():
        if entry.number != number + 1:
            yield _missing(number + 1, entry.number - 1)
        elif entry.previous_sha256 != sha256:
            yield f"Entry {entry.number} does not follow the entry before it."
        if hashing.entry_hash(entry) != entry.sha256:
            yield f"Entry {entry.number} was changed or moved."
        elif entry.number == end.length and entry.sha256 != end.sha256:
            yield f"Entry {entry.number} is not the one that was written."
        if entry.is_erased:
            erased[entry.id] = entry.number
        elif hashing.text_hash(entry) != entry.text_sha256:
            yield f"The text of entry {entry.number} was changed."
        if entry.action == ERASED:
            erased.pop(entry.subject_id, None)
        number, sha256 = entry.number, entry.sha256
    for unexplained in erased.values():
        yield f"The text of entry {unexplained} was erased, and no entry says by whom."
    if number < end.length:
        yield _missing(number + 1, end.length)
    elif number > _end_of(end.case_id).length:
        yield "The log goes on past its recorded end."
    elif number == 0 and end.case_id != SITE:
        yield "The whole log is missing."


def _missing(first: int, last: int) -> str:
    return f"Entry {first} is missing." if first >= last else f"Entries {first} to {last} are missing."
