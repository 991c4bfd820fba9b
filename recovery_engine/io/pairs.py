"""Reads a table of pairs of photos."""

from pathlib import Path

from recovery_engine.errors import InputError
from recovery_engine.io.tables import find_table, read_table_text

COLUMNS = ("probe", "reference")


def read_pairs(table: Path) -> list[tuple[str, str]]:
    """The cells under the two headers, as they are written."""
    found = find_table(read_table_text(table), str(table), lambda headers: set(COLUMNS) <= set(headers))
    if found is None:
        raise InputError(f"{table} needs a row of headers that has 'probe' and 'reference'.")
    if any(found.headers.count(name) > 1 for name in COLUMNS):
        raise InputError(f"{table} has two columns named 'probe' or 'reference'.")
    pairs = []
    for line, row in found.rows:
        cells = dict(zip(found.headers, row, strict=False))
        probe, reference = (cells.get(name, "") for name in COLUMNS)
        if bool(probe) != bool(reference) or any(row[len(found.headers) :]):
            raise InputError(f"Line {line} of {table} needs one probe and one reference.")
        if "\0" in probe + reference:
            raise InputError(f"Line {line} of {table} has a NUL, which no path can hold.")
        if probe:
            pairs.append((probe, reference))
    if not pairs:
        raise InputError(f"{table} lists no pairs.")
    return pairs
