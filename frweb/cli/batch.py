"""Reads many photos for a matcher, and tells the user what went wrong or was passed over in each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from frweb.cli.console import progress_bars, stderr
from recovery_engine.errors import InputError

if TYPE_CHECKING:
    from recovery_engine.matching.photos import Reader

Notes = dict[Path, list[str]]


@dataclass
class Batch:
    reader: "Reader"
    face: int = 1
    """Of each probe."""
    failed: set[Path] = field(default_factory=set)
    _of_probes: Notes = field(default_factory=dict)
    _of_references: Notes = field(default_factory=dict)

    def templates(self, title: str, paths: Sequence[Path]) -> dict[Path, Any]:
        from recovery_engine.matching.photos import template_of

        return self._usable(
            title, paths, self.reader.each_with_notes(template_of, paths), self._of_references
        )

    def probes(self, title: str, paths: Sequence[Path]) -> dict[Path, Any]:
        from recovery_engine.matching.photos import probe_of

        return self._usable(
            title, paths, self.reader.each_with_notes(probe_of, paths, self.face), self._of_probes
        )

    def why_unread(self, probe: Path) -> str:
        return " ".join(self._of_probes.get(probe, ()))

    def notes_on(self, probe: Path, reference: Path) -> str:
        sides = {"Probe": self._of_probes[probe], "Reference": self._of_references[reference]}
        return " ".join(f"{side}: {' '.join(notes)}" for side, notes in sides.items() if notes)

    def _usable(
        self, title: str, paths: Sequence[Path], answers: Iterable[tuple[Any, list[str]]], kept: Notes
    ) -> dict[Path, Any]:
        found = {}
        with progress_bars(transient=True) as progress:
            advance = progress(title, len(paths))
            for path, (answer, notes) in zip(paths, answers, strict=True):
                if not isinstance(answer, InputError):
                    found[path], kept[path] = answer, notes
                    if notes:
                        stderr.print(f"{path}: {' '.join(notes)}")
                elif path not in self.failed:
                    kept[path] = [str(answer), *notes]
                    stderr.print(f"{path}: {' '.join([str(answer), *notes])}")
                    self.failed.add(path)
                advance()
        return found
