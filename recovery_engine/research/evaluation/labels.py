"""Reads a table that gives each photo a label."""

import csv
from collections.abc import Mapping
from pathlib import Path

from recovery_engine.errors import InputError
from recovery_engine.io.folders import find_photos
from recovery_engine.io.tables import read_table_text
from recovery_engine.research.evaluation.trial import Trial


def photos_by_group(trial: Trial) -> dict[str, list[Path]]:
    """By `groups.csv`, or else by sub-folder. Of the London set, the neutral fronts are one group."""
    if fronts := sorted(trial.folder.glob("*/neutral_front.*g")):
        return {"Studio": fronts}
    places = {path: path.relative_to(trial.folder) for path in trial.some(find_photos(trial.folder))}
    labels = {path: place.parent.as_posix() for path, place in places.items()}
    if (table := trial.folder / "groups.csv").exists():
        labels = read_labels(table, {path: (place.as_posix(),) for path, place in places.items()})
    return {name: [path for path in places if labels[path] == name] for name in sorted(set(labels.values()))}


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
