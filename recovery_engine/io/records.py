"""Small learnt models, each a dataclass of arrays, kept side by side in one .npz file."""

from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

Record = TypeVar("Record", bound=Any)


def write_records(path: Path, **records: object) -> None:
    """Floats are kept to three digits."""
    arrays: dict[str, Any] = {
        f"{name}.{field.name}": _halved(getattr(record, field.name))
        for name, record in records.items()
        for field in fields(record)  # type: ignore[arg-type]
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, allow_pickle=False, **arrays)


def read_record(path: Path, name: str, kind: type[Record]) -> Record:
    with np.load(path) as file:
        return kind(*(file[f"{name}.{field.name}"].astype(np.float32) for field in fields(kind)))


def _halved(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float16) if values.dtype.kind == "f" else values
