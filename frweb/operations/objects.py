"""The objects in a storage, which may be an install's or the `files` of a backup."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BufferedReader
from typing import IO, TypeVar, cast
from uuid import UUID

from django.apps import apps
from django.core.files.storage import Storage

_THREADS = 8  # S3 is slow to answer for one object, and quick for many

Given = TypeVar("Given")
Made = TypeVar("Made")


def sha256_of(source: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedReader, source), "sha256").hexdigest()


def in_parallel(
    action: Callable[[Given], Made], pages: Iterable[list[Given]]
) -> Iterator[tuple[Given, Made]]:
    """Each item with its result. `action` runs on other threads, so it must not use the database."""
    with ThreadPoolExecutor(_THREADS) as pool:
        for page in pages:
            yield from zip(page, pool.map(action, page), strict=True)


def unnamed(storage: Storage) -> Iterator[str]:
    """The keys of the objects that no row names. Whatever frweb would not have named so is passed over."""
    rows = apps.get_model("files.StoredFile")._default_manager
    try:
        folders, _ = storage.listdir("")
    except FileNotFoundError:
        return
    for prefix in sorted(name for name in folders if re.fullmatch("[0-9a-f]{2}", name)):
        _, names = storage.listdir(prefix)
        ids = UUID(prefix.ljust(32, "0")), UUID(prefix.ljust(32, "f"))
        named = {each.hex for each in rows.filter(pk__range=ids).values_list("pk", flat=True)}
        for name in sorted(set(names) - named):
            if re.fullmatch(f"{prefix}[0-9a-f]{{30}}", name):
                yield f"{prefix}/{name}"
