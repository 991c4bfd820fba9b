"""Every save that the server acknowledged, and the proof that it still has each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tests.benchmarks.browser import Browser, RequestError

Revision = dict[str, Any]
Spot = tuple[float, float]


@dataclass(frozen=True)
class Edit:
    moved: dict[int, Spot]
    painted: tuple[range, ...] = ()
    """Pixels that it hides, counted row after row."""


@dataclass(frozen=True)
class Save:
    base: Revision
    """What the analyst saw."""
    edit: Edit
    revision: Revision
    """What the server answered."""


def spots(revision: Revision) -> list[Spot]:
    return [(point["x"], point["y"]) for point in revision["points"]]


def hidden_pixels(revision: Revision) -> set[int]:
    edges = np.cumsum(revision["mask"]).tolist()
    return {pixel for start, end in zip(edges[::2], edges[1::2], strict=False) for pixel in range(start, end)}


async def find_lost(readers: dict[str, Browser], saves: list[Save]) -> list[str]:
    """Reads each save back as its author, and then each face's newest revision. Says what is wrong."""
    by_face, lost = defaultdict(list), []
    for save in sorted(saves, key=lambda save: save.revision["number"]):
        by_face[save.revision["face"]].append(save)
    for face, own in by_face.items():
        try:
            stored = [
                await readers[save.revision["author"]].call("GET", f"/api/revisions/{save.revision['id']}/")
                for save in own
            ]
            newest = await readers[own[-1].revision["author"]].call("GET", f"/api/faces/{face}/annotation/")
        except RequestError as error:
            lost.append(f"Face {face}: a save cannot be read back. {error}")
        else:
            lost += [f"Face {face}: {loss}" for loss in replay(own, stored, newest["revision"])]
    return lost


def replay(saves: list[Save], stored: list[Revision], newest: Revision) -> Iterator[str]:
    """Each stored revision must be the one before it with just its own edit, whatever was merged."""
    points, hidden = spots(saves[0].base), hidden_pixels(saves[0].base)
    for save, revision in zip(saves, stored, strict=True):
        seen = spots(save.base)
        for index, spot in save.edit.moved.items():
            if points[index] not in (seen[index], spot):
                yield f"revision {revision['number']} overwrote point {index}, which its author had not seen."
            points[index] = spot
        hidden.update(*save.edit.painted)
        if (spots(revision), hidden_pixels(revision)) != (points, hidden):
            yield f"revision {revision['number']} is not the saves up to it."
    if (spots(newest), hidden_pixels(newest)) != (points, hidden):
        yield "its newest revision lacks a save."
