"""How the log is hashed. Stored logs depend on every byte of this, and docs/api.md states it."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

ORIGIN = "0" * 64


def text_hash(entry: Any) -> str:  # noqa: ANN401 - an Entry, or a migration's version of one
    """Covers the personal text. The salt is erased with the text, so that no guess can be tested."""
    return _digest(entry.salt, entry.actor_name, entry.text, entry.url, entry.details)


def entry_hash(entry: Any) -> str:  # noqa: ANN401
    return _digest(
        entry.previous_sha256,
        entry.case_id,
        entry.number,
        entry.id,
        timestamp(entry.at),
        entry.actor_id,
        entry.action,
        entry.subject_id,
        entry.text_sha256,
    )


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def _digest(*values: object) -> str:
    strings = ["" if value is None else str(value) for value in values]
    return hashlib.sha256(json.dumps(strings).encode()).hexdigest()
