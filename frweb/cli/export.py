"""`frweb export`: other models and pictures from results on disk."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from frweb.cli.console import progress_bars, reporting_errors, stderr
from recovery_engine.errors import InputError

_FILES = {
    "portrait": "portrait.png",
    "poses": "poses.png",
    "turntable": "turntable.gif",
    "glb": "small.glb",
    "face": "face-only.glb",
    "obj": "obj.zip",
    "ply": "face.ply",
    "stl": "face.stl",
}
Kind = StrEnum("Kind", list(_FILES))  # type: ignore[misc]


def export(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Results of `frweb recover`, or folders that hold several."),
    ],
    kinds: Annotated[
        list[Kind],
        typer.Option(
            "--as",
            case_sensitive=False,
            help="What to make; repeat it for more. 'portrait' is for another matcher.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for the files. None in it is overwritten.")
    ],
) -> None:
    """Make portraits, pose sheets, turntables or 3D files from recovered faces."""
    from recovery_engine.export.formats import FORMATS
    from recovery_engine.export.glb import decode_glb
    from recovery_engine.export.stored import find_results, read_file

    failed = False
    with reporting_errors(), progress_bars(transient=True) as progress:
        results = list(dict.fromkeys(result for folder in folders for result in find_results(folder)))
        out.mkdir(parents=True, exist_ok=True)
        advance = progress("Exporting", len(results))
        for result in results:
            try:
                face = decode_glb(read_file(result, "face.glb"))
                for name in dict.fromkeys(_FILES[kind] for kind in kinds):
                    path = _write(FORMATS[name].encode(face), _paths(out, result.name, name))
                    print(f"{typer.format_filename(result)} -> {typer.format_filename(path)}")
            except InputError as error:
                stderr.print(f"{result}: {error}")
                failed = True
            advance()
    raise typer.Exit(int(failed))


def _paths(out: Path, stem: str, name: str) -> Iterator[Path]:
    return (out / f"{stem}{f'-{number}' * (number > 1)}-reconstruction-{name}" for number in count(1))


def _write(content: bytes, paths: Iterator[Path]) -> Path:
    """To the first path that is free, or that an earlier run gave the same bytes."""
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    path.write_bytes(content)
    return path
