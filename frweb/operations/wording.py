"""Words that backups, checks and erasures share."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

MOST_LISTED = 20


def listing(lines: Iterable[str], total: int) -> str:
    """The first few, indented, and a count of the rest."""
    first = list(itertools.islice(lines, MOST_LISTED))
    rest = [f"And {total - len(first):,} more."] if total > len(first) else []
    return "\n".join(f"  {line}" for line in first + rest)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(path: Path) -> str:
    """A path's bytes may be no text, which a database would refuse."""
    return os.fsencode(path).decode(errors="replace")
