"""Log lines that hold no personal data, whoever writes them.

A line keeps a message's fixed words, with numbers and ids filled in. Any other value is withheld, and so is
the text of an exception, since either may quote a name, a file's name or a link.
"""

import contextlib
import enum
import json
import logging
import re
import traceback
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import PurePath
from types import MappingProxyType
from uuid import UUID

WITHHELD = "…"
# These pass their values apart from their words. Django and waitress put a request's path into the words.
_FIXED_WORDS = ("frweb.", "recovery_engine.", "celery.worker.", "kombu.")
_NO_USERS_TEXT = "recovery_engine.perception.store"  # names the networks that it downloads
_AN_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_fields: ContextVar[Mapping[str, object]] = ContextVar("log fields", default=MappingProxyType({}))


@contextlib.contextmanager
def about(**fields: object) -> Iterator[None]:
    """Put these fields, as they are, on every line that this thread logs within the block."""
    before = _fields.set({**_fields.get(), **fields})
    try:
        yield
    finally:
        _fields.reset(before)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record), default=str, ensure_ascii=False)


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        line = "{} {} {}: {}".format(*map(entry.pop, ["time", "level", "logger", "message"]))
        faults = entry.pop("faults", [])
        lines = [" ".join([line, *(f"{name}={value}" for name, value in entry.items())])]
        for fault in faults:
            lines += [f"Traceback of {fault['type']}:", *(f"  {frame}" for frame in fault["frames"])]
        return "\n".join(lines)


def _entry(record: logging.LogRecord) -> dict:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
        "message": _message(record),
        **_fields.get(),
    }
    if record.exc_info and record.exc_info[1]:
        entry["faults"] = list(_faults(record.exc_info[1]))
    return entry


def _message(record: logging.LogRecord) -> str:
    if record.name == _NO_USERS_TEXT:
        return record.getMessage()
    if record.name.startswith(_FIXED_WORDS) and isinstance(record.msg, str):
        if not record.args:
            return record.msg
        with contextlib.suppress(TypeError, ValueError):
            return record.msg % tuple(map(_harmless, record.args))
        return record.msg
    return f"A message from {_place(record.pathname, record.lineno, record.funcName)}"


def _harmless(value: object) -> object:
    if isinstance(value, BaseException):
        return _kind(value)
    is_id = isinstance(value, str) and _AN_ID.fullmatch(value)
    return value if is_id or isinstance(value, int | float | UUID | enum.Enum | None) else WITHHELD


def _faults(error: BaseException | None) -> Iterator[dict[str, object]]:
    """The exception, then what caused it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        frames = [
            _place(frame.f_code.co_filename, line, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        yield {"type": _kind(error), "frames": frames}
        error = error.__cause__ or error.__context__


def _kind(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    number = error.errno if isinstance(error, OSError) else None
    return f"{name} (errno {number})" if isinstance(number, int) else name


def _place(path: str, line: int, function: str) -> str:
    """Without the top folders, which may hold the name of whoever installed frweb."""
    return f"{'/'.join(PurePath(path).parts[-3:])}:{line} in {function}"
