"""The text and rows of a CSV file that a user saved."""

import csv
import functools
import io
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import chardet

from recovery_engine.errors import InputError
from recovery_engine.io.images import read_bytes

if TYPE_CHECKING:
    from _csv import Reader

MAX_LINES = 2_000_000  # a spreadsheet may save all of its 1,048,576 rows
MAX_TITLE_LINES = 100
_LONGEST_HEADERS = 100_000
# What Excel writes. A few names are too little text to tell one code page from another.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


@dataclass(frozen=True)
class Table:
    headers: list[str]
    """In lower case."""
    rows: list[tuple[int, list[str]]]
    """The line number and stripped cells of each that is not empty."""


def read_table_text(table: Path | BinaryIO, name: str = "") -> str:
    try:
        content = read_bytes(table)
    except InputError as error:
        raise InputError(f"{name or table}: {error}") from error
    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{name or table} is not text that can be read. Save it as 'CSV UTF-8'.") from error


def find_table(text: str, name: str, are_headers: Callable[[list[str]], bool]) -> Table | None:
    """The rows under the first line that passes for headers. Lines above it are a title."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"{name} is over the limit of {MAX_LINES:,} lines.")
    lines = io.StringIO(text, newline="")  # `splitlines` would also break at characters that a cell may hold
    try:
        for number, line in enumerate(itertools.islice(lines, MAX_TITLE_LINES + 1), 1):
            for separator in ",;\t|":
                reader = functools.partial(csv.reader, delimiter=separator, skipinitialspace=True)
                cells = next(reader([line[:_LONGEST_HEADERS]]))
                if are_headers(headers := [cell.strip().casefold() for cell in cells]):
                    return Table(headers, _rows_below(number, reader(itertools.chain(lines, "\n")), name))
    except csv.Error as error:
        raise InputError(f"{name} is not a CSV file: {error}.") from error
    return None


def _rows_below(line: int, reader: "Reader", name: str) -> list[tuple[int, list[str]]]:
    """The reader ends on an added empty line, unless an open quote takes in all that follows it.

    csv's `strict` would tell that too, but it also refuses a space after a closing quote.
    """
    rows, cells, start, end = [], [], line, line
    for cells in reader:
        start, end = end + 1, line + reader.line_num
        if any(stripped := [*map(str.strip, cells)]):
            rows.append((end, stripped))
    if cells:
        raise InputError(f"{name} opens a quote on line {start}, and never closes it.")
    return rows
