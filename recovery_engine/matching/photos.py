"""Templates and probes for many photos on disk, on every core."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.fusion.clip import open_clip
from recovery_engine.inputs import View
from recovery_engine.io.folders import Listing, list_folder
from recovery_engine.io.recordings import is_clip
from recovery_engine.matching.interface import Matcher, Probe
from recovery_engine.matching.matchers import load_matcher
from recovery_engine.matching.tracks import probe_of_track
from recovery_engine.model.face_model import chosen_model
from recovery_engine.pipeline.parallel import processes_for, spread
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
        return self.each(template_of, paths)

    def probes(self, paths: Sequence[Path]) -> Iterator[Probe | InputError]:
        return self.each(probe_of, paths)

    def each(self, read: Callable[[Matcher, View], Any], paths: Sequence[Path]) -> Iterator[Any]:
        """What `read` gives for each photo, in order, or the InputError that it raises."""
        return (answer for answer, _ in self.each_with_notes(read, paths))

    def each_with_notes(
        self, read: Callable[[Matcher, View], Any], paths: Sequence[Path], face: int = 1
    ) -> Iterator[tuple[Any, list[str]]]:
        """The same, each with what was passed over in its photo."""
        work = functools.partial(_attempt, self, read, face)
        return spread(work, paths, self.n_processes or processes_for(len(paths)))


def people_in(
    folder: Path, on_listing: Callable[[Path, Listing], None] = lambda *_: None, with_clips: bool = False
) -> dict[Path, str]:
    """Each photo, and its person: the sub-folder that it lies under, or else the photo itself."""
    listing = list_folder(folder)
    listing.skipped |= dict.fromkeys(
        sorted({*listing.inputs} - {*listing.photos}), "It is a scan, not a photo."
    )
    found = sorted([*listing.photos, *listing.clips]) if with_clips else listing.photos
    listing.skipped |= (
        {} if with_clips else dict.fromkeys(listing.clips, "It is a video, and only photos are read here.")
    )
    on_listing(folder, listing)
    if not found:
        raise InputError(f"{folder} holds no photos{' and no clips' * with_clips}.")
    return {path: path.relative_to(folder).parts[0] for path in found}


@functools.lru_cache(maxsize=1)
def _matcher(reader: Reader) -> Matcher:
    return load_matcher(reader.name, chosen_model(reader.model_file))


def _attempt(
    reader: Reader, read: Callable[[Matcher, View], Any], face: int, path: Path
) -> tuple[Any, list[str]]:
    notes: list[str] = []
    try:
        return read(_matcher(reader), View(path, face, on_note=notes.append)), notes
    except InputError as error:
        return error, notes


def template_of(matcher: Matcher, view: View) -> np.ndarray:
    return matcher.template(view)


def probe_of(matcher: Matcher, view: View) -> Probe:
    if not is_clip(view.source):
        return matcher.probe(view)
    with open_clip(Path(str(view.source)), view.face if isinstance(view.face, int) else 1) as clip:
        image, record = clip.integration.image, clip.integration.record
        probe = probe_of_track(matcher, View(image, record.face), record, clip.read)
    if view.on_note:
        view.on_note(clip.note(probe.quality.frames or [each.frame for each in record.used]))
    return probe
