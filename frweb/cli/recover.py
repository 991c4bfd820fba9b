"""`frweb recover`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from frweb.cli.console import describe, progress_bars, reporting_errors, stderr
from recovery_engine.errors import InputError, ModelError


class Solver(StrEnum):
    L2 = "l2"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def recover(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Photos, or folders of them.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="Each result goes in a folder inside this one.")],
    face: Annotated[
        int, typer.Option(min=1, help="Which face of a group; 1 is the most central large one.")
    ] = 1,
    model: Annotated[Path | None, typer.Option(help="A face model made by 'frweb train'.")] = None,
    solver: Annotated[Solver, typer.Option(help="How the missing parts are recovered.")] = Solver.L2,
    device: Annotated[Device, typer.Option(help="Where to compute.")] = Device.AUTO,
) -> None:
    """Recover a frontal, textured 3D face from each photo."""
    # The engine takes a second to import, which --help should not pay.
    from recovery_engine import pipeline
    from recovery_engine.model.face_model import default_model, load_model
    from recovery_engine.perception.store import fetch_networks

    with reporting_errors(), progress_bars(transient=True) as progress:
        if device is Device.CUDA:
            raise ModelError("This version has no GPU path. Use --device cpu.")
        face_model = load_model(model) if model else default_model()
        photos, failed = _photos_in(inputs)
        fetch_networks()
        out.mkdir(parents=True, exist_ok=True)
        advance, taken = progress("Recovering", len(photos)), set[Path]()
        for photo in photos:
            try:
                result = pipeline.recover(photo, face=face, model=face_model)
                folder = _free_folder(out, photo, (result.recipe.input_sha256, face), taken)
                result.save(folder)
                print(f"{photo} -> {folder}")
                for warning in result.warnings():
                    stderr.print(f"{photo}: {warning}")
            except InputError as error:
                stderr.print(f"{photo}: {describe(error)}")
                failed = True
            advance()
    raise typer.Exit(int(failed))


def _photos_in(inputs: list[Path]) -> tuple[list[Path], bool]:
    """The photos to recover, and whether a folder had none."""
    from recovery_engine.io.sidecars import find_photos, is_mask

    photos, failed = [], False
    for path in inputs:
        found = find_photos(path) if path.is_dir() else [path]
        if not found:
            stderr.print(f"{path}: The folder holds no photos.")
            failed = True
        photos += found
    # A wildcard such as *.png brings the masks along.
    return list(dict.fromkeys(photo for photo in photos if len(photos) == 1 or not is_mask(photo))), failed


def _free_folder(out: Path, photo: Path, identity: tuple[str, int], taken: set[Path]) -> Path:
    """OUT/<stem>, or <stem>-2 and so on where that holds anything but an earlier run on this same face."""
    stem = photo.stem if photo.stem.strip(".") else photo.name
    folder, number = out / stem, 1
    while folder in taken or (folder.exists() and _identity_of(folder) != identity):
        number += 1
        folder = out / f"{stem}-{number}"
    taken.add(folder)
    return folder


def _identity_of(folder: Path) -> tuple[str, int] | None:
    try:
        recipe = json.loads((folder / "result.json").read_bytes())["recipe"]
        return recipe["input_sha256"], recipe["settings"]["face"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
