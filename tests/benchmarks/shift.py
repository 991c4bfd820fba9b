"""What the analysts of one run share: its clock, and the record of what they were promised."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from tests.benchmarks.browser import RequestError
from tests.benchmarks.saves import Save


@dataclass
class Shift:
    shared_faces: list[str]
    gallery: str
    end: float = 0
    """On the monotonic clock."""
    saves: list[Save] = field(default_factory=list)
    recoveries: dict[str, str] = field(default_factory=dict)
    """Who started each, by its id."""

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self.end

    async def pause(self, seconds: float) -> None:
        await asyncio.sleep(min(seconds, self.end - time.monotonic()))


async def poll(
    action: Callable[[], Awaitable[object]], seconds: float, closed: asyncio.Event, wake: asyncio.Event
) -> None:
    """As a page's timer: after each pause, or sooner if woken, until the page is closed and woken."""
    while True:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(wake.wait(), seconds)
        wake.clear()
        if closed.is_set():
            return
        with contextlib.suppress(RequestError):
            await action()
