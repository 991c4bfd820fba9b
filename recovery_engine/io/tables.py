"""The text and rows of a CSV file that a user saved."""

import csv
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from recovery_engine.errors import InputError
from recovery_engine.io.images import read_bytes


@dataclass(frozen=True)
class Table:
    headers: list[str]
    """In lower case."""
    rows: list[tuple[int, list[str]]]
    """Each one's line number and stripped cells."""


def read_table_text(table: Path | BinaryIO, name: str = "") -> str:
    try:
        return read_bytes(table).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name or table} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except InputError as error:
        raise InputError(f"{name or table}: {error}") from error


def find_table(text: str, name: str, are_headers: Callable[[list[str]], bool]) -> Table | None:
    """The rows under the first line that passes for headers. Lines above it are a title."""
    lines = text.splitlines(keepends=True)
    try:
        for (number, line), separator in itertools.product(enumerate(lines, 1), ",;\t|"):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if are_headers(headers := [cell.strip().casefold() for cell in cells]):
                rows = csv.reader(lines[number:], delimiter=separator, skipinitialspace=True)
                return Table(headers, [(number + rows.line_num, [*map(str.strip, row)]) for row in rows])
    except csv.Error as error:
        raise InputError(f"{name} is not a CSV file: {error}.") from error
    return None
