"""The kinds of job. An app registers its own in its tasks.py."""

from collections.abc import Callable
from typing import Any

ReportStage = Callable[[str], None]
Commit = Callable[[], None]
Handler = Callable[[dict[str, Any], ReportStage], Commit]

HANDLERS: dict[str, Handler] = {}


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register a handler. It does the slow work, writes no rows, and returns a function that writes them.

    That function runs in the transaction that ends the job, and only if the attempt is still current.
    """

    def register(handler: Handler) -> Handler:
        HANDLERS[kind] = handler
        return handler

    return register
