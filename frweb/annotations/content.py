"""What an annotation says, apart from where it is stored, and how two edits of it merge."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

N_POINTS = 68
Runs = tuple[int, ...]
"""A mask as the lengths of its runs, row after row: seen, hidden, seen, hidden. () hides nothing."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    hidden: bool = False
    placed: bool = False
    """By a person. Otherwise it is where the model put it."""
    sigma: float | None = None
    """Pixels by which the people who placed it disagree."""
    by: str = ""
    """The user who last moved or hid it, or “the consensus”."""

    @property
    def is_the_models(self) -> bool:
        return not (self.placed or self.hidden)

    def says_the_same(self, other: "Point") -> bool:
        return replace(self, by="") == replace(other, by="")


@dataclass(frozen=True)
class Content:
    points: tuple[Point, ...]
    runs: Runs = ()

    def points_that_differ(self, other: "Content") -> list[int]:
        pairs = enumerate(zip(self.points, other.points, strict=True))
        return [index for index, (own, its) in pairs if not own.says_the_same(its)]

    def says_the_same(self, other: "Content") -> bool:
        return self.runs == other.runs and not self.points_that_differ(other)


def merge(base: Content, mine: Content, theirs: Content) -> tuple[Content, list[int]]:
    """Both edits of `base`, and the points on which they conflict. Those are left as theirs.

    A person's point outranks the model's. A pixel has two states, so two edits of it cannot conflict.
    """
    points, conflicts = list(theirs.points), []
    for index in mine.points_that_differ(base):
        was, own, other = base.points[index], mine.points[index], theirs.points[index]
        if own.says_the_same(other):
            continue
        if other.says_the_same(was) or (was.is_the_models and other.is_the_models):
            points[index] = own
        elif not (was.is_the_models and own.is_the_models):
            conflicts.append(index)
    return Content(tuple(points), _merge_runs(base.runs, mine.runs, theirs.runs)), conflicts


def runs_of(mask: np.ndarray | None) -> Runs:
    if mask is None:
        return ()
    return _between(np.flatnonzero(np.diff(mask.ravel().astype(bool), prepend=False, append=False)))


def mask_of(runs: Runs, width: int, height: int) -> np.ndarray:
    """(height, width), true where hidden."""
    lengths = np.array([*runs, width * height - sum(runs)])
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(height, width)


def tidy(runs: Iterable[int]) -> Runs:
    """The one spelling of a mask: no empty runs but perhaps the first, and no last run of seen pixels."""
    edges = np.cumsum(list(runs), dtype=np.int64)
    values, counts = np.unique(edges[: len(edges) // 2 * 2], return_counts=True)
    return _between(values[counts % 2 == 1])


def _merge_runs(base: Runs, mine: Runs, theirs: Runs) -> Runs:
    edges = [np.cumsum(runs, dtype=np.int64) for runs in (base, mine, theirs)]
    starts = np.unique(np.concatenate(edges))
    was, own, other = (np.searchsorted(each, starts, "right") % 2 == 1 for each in edges)
    return _between(starts[np.diff(np.where(own != was, own, other), prepend=False)])


def _between(edges: np.ndarray) -> Runs:
    return tuple(np.diff(edges, prepend=0).tolist())
