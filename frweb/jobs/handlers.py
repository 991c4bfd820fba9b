"""The kinds of job. An app registers its own in its tasks.py."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from frweb.jobs.celery import QUEUES
from recovery_engine.solvers.devices import HOST, Device

ReportStage = Callable[[str], None]
Commit = Callable[[], None]
Handler = Callable[[dict[str, Any], ReportStage], Commit]

HANDLERS: dict[str, Handler] = {}


@dataclass
class Station:
    """What this worker process has to work with."""

    queues: Sequence[str] = QUEUES
    device: Device = HOST
    warm_ups: list[Callable[[], object]] = field(default_factory=list)
    """They run before the first job, so that no analyst waits for a model to load."""


station = Station()


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register a handler. It does the slow work, writes no rows, and returns a function that writes them.

    That function runs in the transaction that ends the job, and only if the attempt is still current.
    """

    def register(handler: Handler) -> Handler:
        HANDLERS[kind] = handler
        return handler

    return register
