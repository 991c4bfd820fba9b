"""Reads a table of pairs of photos."""

import csv
import itertools
from pathlib import Path

from recovery_engine.errors import InputError
from recovery_engine.io.tables import read_table_text

COLUMNS = ("probe", "reference")


def read_pairs(table: Path) -> list[tuple[str, str]]:
    """The cells under the two headers, as they are written. Lines above the headers are a title."""
    lines = read_table_text(table).splitlines(keepends=True)
    try:
        for (number, line), separator in itertools.product(enumerate(lines, 1), ",;\t|"):
            headers = [
                cell.strip().casefold()
                for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
            if set(COLUMNS) <= set(headers):
                return _rows(table, lines, number, separator, headers)
    except csv.Error as error:
        raise InputError(f"{table} is not a CSV file: {error}.") from error
    raise InputError(f"{table} needs a row of headers that has 'probe' and 'reference'.")


def _rows(
    table: Path, lines: list[str], n_above: int, separator: str, headers: list[str]
) -> list[tuple[str, str]]:
    if any(headers.count(name) > 1 for name in COLUMNS):
        raise InputError(f"{table} has two columns named 'probe' or 'reference'.")
    rows, pairs = csv.reader(lines[n_above:], delimiter=separator, skipinitialspace=True), []
    for row in rows:
        cells = dict(zip(headers, map(str.strip, row), strict=False))
        probe, reference = (cells.get(name, "") for name in COLUMNS)
        if bool(probe) != bool(reference) or any(map(str.strip, row[len(headers) :])):
            raise InputError(f"Line {n_above + rows.line_num} of {table} needs one probe and one reference.")
        if "\0" in probe + reference:
            raise InputError(f"Line {n_above + rows.line_num} of {table} has a NUL, which no path can hold.")
        if probe:
            pairs.append((probe, reference))
    if not pairs:
        raise InputError(f"{table} lists no pairs.")
    return pairs
