"""A folder's pinned notes and saved views, which are kept in its viewer.json."""

import contextlib
import json
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.http import Http404
from django.utils import timezone
from rest_framework.exceptions import ValidationError

from frweb.core.api import valid
from frweb.core.errors import RefusedError
from frweb.viewer.bookmarks import (
    PinnedNoteSerializer,
    PinnedNoteTextSerializer,
    SavedViewSerializer,
    check_room,
)
from recovery_engine.api.exports import read_file

FILE = "viewer.json"
KINDS = {"notes": PinnedNoteSerializer, "views": SavedViewSerializer}
Row = dict[str, Any]
_one_writer = threading.Lock()


def read(folder: Path) -> dict[str, list[Row]]:
    if not (folder / FILE).exists():
        return {kind: [] for kind in KINDS}
    content = read_file(folder, FILE)
    try:
        kept = json.loads(content)
        return {
            kind: [dict(form(row).data) | valid(form, row) for row in kept[kind]]
            for kind, form in KINDS.items()
        }
    except (
        ValidationError,
        AttributeError,
        LookupError,
        OverflowError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise RefusedError(
            f"{folder / FILE} is damaged. Mend it, or move it away to start afresh."
        ) from error


def add(folder: Path, kind: str, given: object) -> Row:
    row = valid(KINDS[kind], given) | {"id": uuid.uuid4(), "created_at": timezone.now()}
    with _changing(folder, kind) as rows:
        check_room(len(rows), kind)
        row["number"] = 1 + max((each.get("number", 0) for each in rows), default=0)
        rows.append(dict(KINDS[kind](row).data))
    return rows[-1]


def change_note(folder: Path, key: uuid.UUID, given: object) -> Row:
    with _changing(folder, "notes") as rows:
        (row := _find(rows, key)).update(valid(PinnedNoteTextSerializer, given))
    return row


def remove(folder: Path, kind: str, key: uuid.UUID) -> None:
    with _changing(folder, kind) as rows:
        rows.remove(_find(rows, key))


def _find(rows: list[Row], key: uuid.UUID) -> Row:
    for row in rows:
        if row.get("id") == str(key):
            return row
    raise Http404("It has been deleted meanwhile. Reload the page.")


@contextlib.contextmanager
def _changing(folder: Path, kind: str) -> Iterator[list[Row]]:
    with _one_writer:
        kept = read(folder)
        yield kept[kind]
        partial = folder / f".{uuid.uuid4().hex}.partial"
        try:
            partial.write_text(json.dumps(kept, indent=1, ensure_ascii=False), "utf-8")
            partial.replace(folder / FILE)
        except OSError as error:
            raise RefusedError(f"Nothing can be saved in {folder}: {error.strerror}.") from error
