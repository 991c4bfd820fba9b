"""A log as a file: CSV to read in a spreadsheet, or JSON Lines that hold every hashed value exactly."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from frweb.audit import hashing
from frweb.audit.models import Entry
from frweb.core.spreadsheets import as_text

USERS_TEXT = ("actor_name", "text", "details")
COLUMNS = (
    *("number", "at", "actor_name", "action", "text", "details", "url", "actor_id", "subject_id"),
    *("case_id", "id", "salt", "text_sha256", "previous_sha256", "sha256"),
)


def csv_lines(entries: Iterable[Entry]) -> Iterator[str]:
    yield "\ufeff" + _csv_line(COLUMNS)  # without the mark, Excel misreads accents
    for entry in entries:
        cells = _strings(entry)
        yield _csv_line(as_text(cell) if name in USERS_TEXT else cell for name, cell in cells.items())


def json_lines(entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        yield json.dumps(_strings(entry)) + "\n"


FORMATS = {"csv": (csv_lines, "text/csv; charset=utf-8"), "jsonl": (json_lines, "application/jsonl")}


def _strings(entry: Entry) -> dict[str, str]:
    return {name: str(getattr(entry, name) or "") for name in COLUMNS} | {"at": hashing.timestamp(entry.at)}


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
