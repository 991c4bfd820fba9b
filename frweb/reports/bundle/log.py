"""Checks the chain of a bundle's log."""

import json
from datetime import datetime
from types import SimpleNamespace

from frweb.audit import hashing
from frweb.core.errors import RefusedError
from frweb.reports.bundle.archive import LOG, MANIFEST, Bundle

_TEXT = ("salt", "actor_name", "text", "url", "details")
_LONGEST_LINE = 20_000_000


def check_log(bundle: Bundle) -> int:
    """Raises at the first fault. Returns the number of entries whose text is gone, and so goes unchecked."""
    number, n_erased, sha256 = 0, 0, hashing.ORIGIN
    try:
        with bundle.open(LOG) as lines:
            while line := lines.readline(_LONGEST_LINE):
                number, entry = number + 1, SimpleNamespace(**json.loads(line))
                if fault := _fault(entry, number, sha256):
                    raise RefusedError(f"Entry {number} of {LOG} {fault}.")
                sha256, n_erased = entry.sha256, n_erased + _is_erased(entry)
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise RefusedError(f"{LOG} holds a line that frweb cannot have written.") from error
    if bundle.manifest.get("log") != {"length": number, "sha256": sha256}:
        raise RefusedError(f"{LOG} does not end with the entry that {MANIFEST} names.")
    return n_erased


def _is_erased(entry: SimpleNamespace) -> bool:
    return not any(getattr(entry, name) for name in _TEXT)


def _fault(entry: SimpleNamespace, number: int, previous_sha256: str) -> str | None:
    entry.at = datetime.fromisoformat(entry.at)
    if (entry.number, entry.previous_sha256) != (str(number), previous_sha256):
        return "does not follow the entry before it"
    if hashing.entry_hash(entry) != entry.sha256:
        return "was changed"
    return (
        None if _is_erased(entry) or hashing.text_hash(entry) == entry.text_sha256 else "has a changed text"
    )
