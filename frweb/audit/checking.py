"""Finds entries that were edited, removed or reordered behind frweb's back."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from frweb.audit import hashing
from frweb.audit.models import CASE_ERASED, ERASED, PERSON_ERASED, SITE, Chain, Entry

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
    erased: dict[int, UUID] = {}
    n_with_text, is_closed = 0, False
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
            erased[entry.number] = entry.id
        elif hashing.text_hash(entry) != entry.text_sha256:
            yield f"The text of entry {entry.number} was changed."
        for explained in _explained_by(entry, erased):
            erased.pop(explained, None)
        n_with_text, is_closed = n_with_text + (not entry.is_erased), _closes(entry)
        number, sha256 = entry.number, entry.sha256
    for unexplained in erased:
        yield f"The text of entry {unexplained} was erased, and no entry says by whom."
    yield from _faults_of_end(end, number)
    if end.is_closed and not is_closed:
        yield "The log is closed, and its last entry does not say that the case was erased."
    elif end.is_closed and n_with_text > 1:
        yield "The case was erased, and its log still holds text."


def _faults_of_end(end: Chain, last_number: int) -> Iterator[str]:
    if last_number < end.length:
        yield _missing(last_number + 1, end.length)
    elif last_number > _end_of(end.case_id).length:
        yield "The log goes on past its recorded end."
    elif last_number == 0 and end.case_id != SITE:
        yield "The whole log is missing."


def _explained_by(entry: Entry, erased: dict[int, UUID]) -> list[int]:
    """The numbers of the entries whose erasure this one accounts for."""
    if entry.action == ERASED:
        return [number for number, entry_id in erased.items() if entry_id == entry.subject_id]
    if entry.action == PERSON_ERASED:
        return list(entry.facts.get("erased_entries", []))
    return [number for number in erased if number < entry.number] if _closes(entry) else []


def _closes(entry: Entry) -> bool:
    """The site's log tells of erased cases too, and goes on."""
    return entry.action == CASE_ERASED and entry.subject_id == entry.case_id


def _missing(first: int, last: int) -> str:
    return f"Entry {first} is missing." if first >= last else f"Entries {first} to {last} are missing."
