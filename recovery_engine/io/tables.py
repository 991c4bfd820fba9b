"""The text of a CSV file that a user saved."""

from pathlib import Path

from recovery_engine.errors import InputError
from recovery_engine.io.images import read_bytes


def read_table_text(table: Path) -> str:
    try:
        return read_bytes(table).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{table} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except InputError as error:
        raise InputError(f"{table}: {error}") from error
