"""Templates and probes for many photos on disk, on every core."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.inputs import View
from recovery_engine.io.sidecars import find_photos
from recovery_engine.matching.interface import Matcher, Probe
from recovery_engine.matching.matchers import load_matcher
from recovery_engine.model.face_model import chosen_model
from recovery_engine.parallel import processes_for, spread
from recovery_engine.settings import MatcherName


@dataclass(frozen=True)
class Reader:
    """Small enough to send to another process, which then loads the matcher once."""

    name: MatcherName = MatcherName.DEFAULT
    model_file: Path | None = None
    n_processes: int | None = None
    run: UUID = field(default_factory=uuid4)
    """Keeps a later batch from reusing a model or a network that has since changed."""

    def matcher(self) -> Matcher:
        return _matcher(self)

    def templates(self, paths: Sequence[Path]) -> Iterator[np.ndarray | InputError]:
        return self.each(_template, paths)

    def probes(self, paths: Sequence[Path]) -> Iterator[Probe | InputError]:
        return self.each(_probe, paths)

    def each(self, read: Callable[[Matcher, View], Any], paths: Sequence[Path]) -> Iterator[Any]:
        """What `read` gives for each photo, in order, or the InputError that it raises."""
        work = functools.partial(_attempt, self, read)
        return spread(work, paths, self.n_processes or processes_for(len(paths)))


def people_in(folder: Path) -> dict[Path, str]:
    """Each photo, and its person: the sub-folder that it lies under, or else the photo itself."""
    if not (photos := find_photos(folder)):
        raise InputError(f"{folder} holds no photos.")
    return {photo: photo.relative_to(folder).parts[0] for photo in photos}


@functools.lru_cache(maxsize=1)
def _matcher(reader: Reader) -> Matcher:
    return load_matcher(reader.name, chosen_model(reader.model_file))


def _attempt(reader: Reader, read: Callable[[Matcher, View], Any], path: Path) -> object:
    try:
        return read(_matcher(reader), View(path))
    except InputError as error:
        return error


def _template(matcher: Matcher, view: View) -> np.ndarray:
    return matcher.template(view)


def _probe(matcher: Matcher, view: View) -> Probe:
    return matcher.probe(view)
