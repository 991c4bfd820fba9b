"""Reads a table that gives each photo a label."""

import csv
from collections.abc import Mapping
from pathlib import Path

from recovery_engine.errors import InputError
from recovery_engine.io.tables import read_table_text


def read_labels(table: Path, keys: Mapping[Path, tuple[str, ...]]) -> dict[Path, str]:
    """Each label: the cell after its key, or before a key that ends the row. Titles match no key."""
    lines = read_table_text(table).splitlines()
    photos = {tuple(map(_plain, key)): photo for photo, key in keys.items()}
    labels = max((_matched(lines, separator, photos, table) for separator in ",;\t|"), key=len)
    if missing := [photo for photo in keys if photo not in labels]:
        raise InputError(
            f"{table} gives no label for {len(missing)} of the photos. "
            f"For {missing[0].name} it needs a row like: {','.join(keys[missing[0]])},LABEL"
        )
    spellings: dict[str, str] = {}
    return {photo: spellings.setdefault(labels[photo].casefold(), labels[photo]) for photo in keys}


def _matched(
    lines: list[str], separator: str, photos: dict[tuple[str, ...], Path], table: Path
) -> dict[Path, str]:
    labels: dict[Path, str] = {}
    n_key = len(next(iter(photos), ()))
    for line in lines:
        cells = [
            cell.strip()
            for cell in next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            if cell.strip()
        ]
        keys = [tuple(map(_plain, cells[start : start + n_key])) for start in range(len(cells))]
        start = next((start for start, key in enumerate(keys) if key in photos), None)
        if start is None or len(cells) == n_key:
            continue
        photo, label = photos[keys[start]], cells[start + n_key if start + n_key < len(cells) else start - 1]
        if labels.setdefault(photo, label).casefold() != label.casefold():
            raise InputError(f"{table} gives {photo.name} two labels: '{labels[photo]}' and '{label}'.")
    return labels


def _plain(cell: str) -> str:
    return cell.casefold().replace("\\", "/").lstrip("0")
