"""Checks the chain of a bundle's log."""

import json
from datetime import datetime
from types import SimpleNamespace

from frweb.audit import hashing
from frweb.core.errors import RefusedError
from frweb.reports.bundle.archive import LOG, MANIFEST, Bundle

_TEXT = ("salt", "actor_name", "text", "url", "details")
_LONGEST_LINE = 20_000_000


def log_fault(bundle: Bundle) -> str | None:
    """The first fault, if any. The log must run from its first entry to the one that the manifest names."""
    number, sha256 = 0, hashing.ORIGIN
    try:
        with bundle.open(LOG) as lines:
            while line := lines.readline(_LONGEST_LINE):
                number, entry = number + 1, SimpleNamespace(**json.loads(line))
                if fault := _fault(entry, number, sha256):
                    return f"Entry {number} of {LOG} {fault}."
                sha256 = entry.sha256
    except RefusedError as error:
        return str(error)
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return f"{LOG} holds a line that frweb cannot have written."
    if bundle.manifest.get("log") != {"length": number, "sha256": sha256}:
        return f"{LOG} does not end with the entry that {MANIFEST} names."
    return None


def _fault(entry: SimpleNamespace, number: int, previous_sha256: str) -> str | None:
    entry.at = datetime.fromisoformat(entry.at)
    if (entry.number, entry.previous_sha256) != (str(number), previous_sha256):
        return "does not follow the entry before it"
    if hashing.entry_hash(entry) != entry.sha256:
        return "was changed"
    is_erased = not any(getattr(entry, name) for name in _TEXT)
    return None if is_erased or hashing.text_hash(entry) == entry.text_sha256 else "has a changed text"
