"""Reads a table of names and references for a batch of photos."""

import re
import unicodedata
from dataclasses import dataclass
from typing import BinaryIO

from recovery_engine.errors import InputError
from recovery_engine.io.tables import find_table, read_table_text

TABLE = "The table of names"
LONGEST = {"file": 1000, "name": 200, "reference": 100, "source": 500}
_HEADERS = {
    "file": ("file", "filename", "filepath", "path", "photo", "image", "picture", "folder"),
    "name": ("name", "fullname"),
    "first name": ("firstname", "givenname", "forename"),
    "last name": ("lastname", "familyname", "surname"),
    "reference": ("reference", "ref", "referencenumber", "id", "personid"),
    "source": ("source",),
}
_COLUMN_OF = {header: column for column, headers in _HEADERS.items() for header in headers}
_EXPONENT = re.compile(r"\d[.,]\d+E\+\d+")


class NoHeadersError(InputError):
    pass


@dataclass(frozen=True)
class Row:
    line: int
    file: str
    """A photo or a folder. Without it, the row is for the one that has its reference or its name."""
    name: str
    reference: str
    source: str


def read_names(source: BinaryIO) -> list[Row]:
    table = find_table(read_table_text(source, TABLE), TABLE, _are_headers)
    if table is None:
        raise NoHeadersError(f"{TABLE} needs a row of headers with two of 'file', 'name' and 'reference'.")
    places = _places(table.headers)
    rows = []
    for line, cells in table.rows:
        if any(cells[len(table.headers) :]):
            raise InputError(
                f"Line {line} of the table has more cells than there are headers. "
                "Put quotes around a name that holds a comma."
            )
        composed = [unicodedata.normalize("NFC", cell) for cell in cells]
        values = {column: composed[place] for column, place in places.items() if place < len(cells)}
        if any(values.values()):
            rows.append(_row(line, values))
    if not rows:
        raise InputError(f"{TABLE} lists nobody.")
    return rows


def _bare(header: str) -> str:
    return re.sub(r"[\W_]", "", header)


def _are_headers(headers: list[str]) -> bool:
    return len({_COLUMN_OF.get(_bare(header)) for header in headers} - {None}) >= 2


def _places(headers: list[str]) -> dict[str, int]:
    """Where each column is. Its own name goes before another for it: 'reference' before 'id'."""
    places = {}
    for column, names in _HEADERS.items():
        found = [place for place, header in enumerate(headers) if _bare(header) in names]
        found = [place for place in found if _bare(headers[place]) == names[0]] or found
        if len(found) > 1:
            first, second = (headers[place] for place in found[:2])
            raise InputError(f"{TABLE} has both '{first}' and '{second}'. Keep one as '{column}'.")
        if found:
            places[column] = found[0]
    return places


def _row(line: int, values: dict[str, str]) -> Row:
    first, last, name = (values.get(column, "") for column in ("first name", "last name", "name"))
    if not (name and first in name and last in name):  # beside one of the parts, "name" is the other
        name = f"{first or name} {last or name}"
    cells = {column: values.get(column, "") for column in LONGEST} | {"name": " ".join(name.split())}
    for column, cell in cells.items():
        if len(cell) > LONGEST[column] or "\0" in cell:
            raise InputError(
                f"The {column} on line {line} of the table must be text, "
                f"of {LONGEST[column]} characters at most."
            )
    if _EXPONENT.fullmatch(cells["reference"]):
        raise InputError(
            f"A spreadsheet has rounded the reference on line {line} to {cells['reference']}. "
            "Format that column as text, and enter it again."
        )
    return Row(line, **cells)
