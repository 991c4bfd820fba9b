"""`frweb faces`."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from frweb.cli.console import progress_bars, reporting_errors
from recovery_engine.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from recovery_engine.io.video import Frame
    from recovery_engine.perception.tracking.tracks import Track

COLUMNS = ("track", "frame", "x", "y", "width", "height", "seconds", "score")
_PROGRESS_STEPS = 100
_FACE_SHAPE = 1.3  # height over width


def faces(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", exists=True, dir_okay=False, help="A recording.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for tracks.csv.")],
    first: Annotated[int, typer.Option(min=0, help="The frame to start at, counted from 0.")] = 0,
    last: Annotated[int | None, typer.Option(min=0, help="The last frame to look at.")] = None,
) -> None:
    """Find and follow every face in a video."""
    from recovery_engine.perception.store import fetch_networks
    from recovery_engine.perception.tracking.tracker import find_tracks

    if last is not None and last < first:
        raise typer.BadParameter("--last is before --first.")
    with reporting_errors():
        fetch_networks()
        out.mkdir(parents=True, exist_ok=True)
        # An earlier table stays until this one is whole.
        table, partial, number = out / "tracks.csv", out / "tracks.csv.part", 0
        try:
            with partial.open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file)
                writer.writerow(COLUMNS)
                for number, track in enumerate(find_tracks(_frames(video, first, last)), 1):
                    writer.writerows(_rows(number, track))
            partial.replace(table)
        finally:
            partial.unlink(missing_ok=True)
    print(f"Wrote {number or 'no'} track{'s' * (number != 1)} to {typer.format_filename(table)}")


def _frames(video: Path, first: int, last: int | None) -> "Iterator[Frame]":
    from recovery_engine.io.video import read_frames

    with video.open("rb") as file, progress_bars(transient=True) as progress:
        advance, done, size = progress("Following faces", _PROGRESS_STEPS), 0, video.stat().st_size
        for frame in read_frames(file):
            if frame.number >= first:
                yield frame
            if frame.number == last:
                return
            if done < _PROGRESS_STEPS * file.tell() // size:
                done += 1
                advance()
    if frame.number < first:
        raise InputError(f"There is no frame {first}: the video has frames 0 to {frame.number}.")


def _rows(number: int, track: "Track") -> "Iterator[tuple[object, ...]]":
    for each in track.sightings:
        box = each.box
        width = 2 * box.size / (1 + _FACE_SHAPE)
        place = box.x + 0.5 - width / 2, box.y + 0.5 - width * _FACE_SHAPE / 2, width, width * _FACE_SHAPE
        yield number, each.frame, *(f"{value:.1f}" for value in place), each.seconds, f"{box.score:.2f}"
