"""Reads a video ahead of the tracker, on another core, and now and then searches a whole frame for faces."""

import itertools
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from recovery_engine.io.video import Frame
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.finding import faces_in_frame
from recovery_engine.perception.tracking.shots import Shot

BYTES_KEPT = 200_000_000
SEARCH_FRAMES, _SEARCH_SECONDS = 10, 0.33
# A scene in which nothing moves is searched once in so many turns.
_STILL_TURNS = 30


@dataclass(frozen=True)
class Step:
    frame: Frame
    is_after_cut: bool
    faces: list[Detection] | None
    """None if it was not searched."""


def steps_through(frames: Iterable[Frame]) -> Generator[Step, None, None]:
    steps = _steps(frames)
    if (step := next(steps, None)) is None:
        return
    n_ahead = min(SEARCH_FRAMES, max(BYTES_KEPT // step.frame.image.nbytes, 1))
    with ThreadPoolExecutor(1) as reader:
        ahead = deque(reader.submit(next, steps, None) for _ in range(n_ahead))
        while step:
            yield step
            ahead.append(reader.submit(next, steps, None))
            step = ahead.popleft().result()


def _steps(frames: Iterable[Frame]) -> Iterator[Step]:
    shot, last, turns = Shot(), None, itertools.count()
    for frame in frames:
        is_cut, faces = shot.ends_before(frame), None
        if is_cut or last is None or _is_due(frame, last):
            last = frame
            if shot.has_moved(frame.image) or next(turns) % _STILL_TURNS == 0:
                faces = faces_in_frame(frame.image)
        yield Step(frame, is_cut, faces)


def _is_due(frame: Frame, last: Frame) -> bool:
    waited = (frame.seconds or 0) - (last.seconds or 0)
    return frame.number - last.number >= SEARCH_FRAMES or waited >= _SEARCH_SECONDS
