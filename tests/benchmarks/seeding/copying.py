"""Writes rows by the hundred thousand, several times as fast as `bulk_create`."""

import hashlib
import json
import os
import uuid
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connections
from django.db.models import AutoField, JSONField, Model

from frweb.files.models import StoredFile

_ROWS_AT_ONCE = 5000
_LINKS_TO_A_FILE = 1000  # NTFS allows 1,023


class Rows:
    """Copies of one row. Fields that are not named keep its values, so a new field needs no change here."""

    def __init__(self, like: Model) -> None:
        self.connection = connections["default"]
        self.table, self.waiting = like._meta.db_table, list[tuple[object, ...]]()
        fields = [field for field in like._meta.concrete_fields if not isinstance(field, AutoField)]
        self.columns = ", ".join(self.connection.ops.quote_name(str(field.column)) for field in fields)
        self.values: dict[str, object] = {}
        for field in fields:
            value = field.pre_save(like, add=True)
            is_json = isinstance(field, JSONField) and value is not None
            self.values[field.attname] = json.dumps(value) if is_json else _plain(value)

    def add(self, changes: dict[str, Any]) -> uuid.UUID:
        """JSON is given as text. Returns the copy's id, where the table has such."""
        key: uuid.UUID = changes.pop("id", None) or uuid.uuid4()
        values = self.values | {name: _plain(value) for name, value in changes.items()}
        if "id" in values:
            values["id"] = key.hex
        self.waiting.append(tuple(values.values()))
        if len(self.waiting) >= _ROWS_AT_ONCE:
            self.flush()
        return key

    def flush(self) -> None:
        with self.connection.cursor() as cursor:
            if self.connection.vendor == "postgresql":
                with cursor.cursor.copy(f"COPY {self.table} ({self.columns}) FROM STDIN") as copy:
                    for values in self.waiting:
                        copy.write_row(values)
            else:
                marks = ", ".join("?" * len(self.values))
                statement = f"INSERT INTO {self.table} ({self.columns}) VALUES ({marks})"
                self.connection.connection.executemany(statement, self.waiting)
        self.waiting.clear()


class Copier:
    """Use it within one transaction, at whose end the database checks every foreign key."""

    def __init__(self) -> None:
        self._rows: dict[int, tuple[Model, Rows]] = {}
        self._root = Path(settings.MEDIA_ROOT)
        self._linked: dict[uuid.UUID, str] = {}
        self._n_links = Counter[uuid.UUID]()
        for prefix in range(256):
            (self._root / f"{prefix:02x}").mkdir(exist_ok=True)

    def add(self, like: Model, **changes: object) -> uuid.UUID:
        if id(like) not in self._rows:
            self._rows[id(like)] = like, Rows(like)
        return self._rows[id(like)][1].add(changes)

    def read(self, stored: StoredFile) -> bytes:
        return (self._root / stored.key).read_bytes()

    def link(self, stored: StoredFile) -> uuid.UUID:
        """Another file with the same bytes, which takes no more room."""
        path = self._path(key := self.add(stored))
        if self._n_links[stored.pk] % _LINKS_TO_A_FILE == 0:
            Path(path).write_bytes(self.read(stored))
            self._linked[stored.pk] = path
        else:
            os.link(self._linked[stored.pk], path)
        self._n_links[stored.pk] += 1
        return key

    def write(self, like: StoredFile, content: bytes) -> tuple[uuid.UUID, str]:
        """A file with other bytes: its id and its hash."""
        sha256 = hashlib.sha256(content).hexdigest()
        key = self.add(like, sha256=sha256, size=len(content))
        Path(self._path(key)).write_bytes(content)
        return key, sha256

    def flush(self) -> None:
        for _, rows in self._rows.values():
            rows.flush()

    def _path(self, key: uuid.UUID) -> str:
        return f"{self._root}/{key.hex[:2]}/{key.hex}"


def _plain(value: object) -> object:
    """As Django stores it in SQLite, which PostgreSQL reads too. Every time here is in UTC."""
    if type(value) is uuid.UUID:
        return value.hex
    return str(value.replace(tzinfo=None)) if type(value) is datetime else value
