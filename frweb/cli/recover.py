"""`frweb recover`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from frweb.cli import options
from frweb.cli.console import progress_bars, reporting_errors, stderr
from recovery_engine.errors import EngineError, InputError
from recovery_engine.settings import Pose, Settings

Angle = Annotated[float | None, typer.Option(help="Fix this angle, in degrees, and do not fit it.")]


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def recover(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Photos, 3D scans, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="Each result goes in a folder inside this one.")],
    face: Annotated[
        int, typer.Option(min=1, help="Which face of a group; 1 is the most central large one.")
    ] = 1,
    together: Annotated[
        bool, typer.Option("--together", help="The photos show one person: make one face.")
    ] = False,
    neutral: Annotated[bool, typer.Option("--neutral", help="Take the expression off the face.")] = False,
    yaw: Angle = None,
    pitch: Angle = None,
    roll: Angle = None,
    find_occlusion: options.OcclusionOption = Settings.find_occlusion,
    even_light: options.LightOption = Settings.even_light,
    refine: options.RefineOption = Settings.refine,
    solver: options.SolverOption = Settings.solver,
    model: options.ModelOption = None,
    device: Annotated[Device, typer.Option(help="Where to compute.")] = Device.AUTO,
) -> None:
    """Recover a frontal, textured 3D face from each photo or scan."""
    # The engine takes a second to import, which --help should not pay.
    from recovery_engine import pipeline
    from recovery_engine.inputs import View
    from recovery_engine.model.face_model import default_model, load_model
    from recovery_engine.perception.store import fetch_networks

    with reporting_errors(), progress_bars(transient=True) as progress:
        if device is Device.CUDA:
            raise EngineError("This version has no GPU path. Use --device cpu.")
        settings, pose = Settings(solver, find_occlusion, even_light, refine, neutral), Pose(yaw, pitch, roll)
        face_model = load_model(model) if model else default_model()
        paths, failed = _files_in(inputs)
        fetch_networks()
        out.mkdir(parents=True, exist_ok=True)
        jobs = [paths] if together and paths else [[path] for path in paths]
        advance, taken = progress("Recovering", len(jobs)), set[Path]()
        for first, *others in jobs:
            # The angles are the first photo's. The others keep their own.
            views = [View(first, face, pose=pose), *(View(path, face) for path in others)]
            try:
                result = pipeline.recover(views, settings=settings, model=face_model)
                folder = _free_folder(out, first, result.recipe(), taken)
                result.save(folder)
                print(f"{typer.format_filename(first)} -> {typer.format_filename(folder)}")
                for warning in result.warnings():
                    stderr.print(f"{first}: {warning}")
                if result.photos[0].faces_found > 1:
                    stderr.print(f"{first}: This is face {face}. Choose another with --face.")
            except InputError as error:
                stderr.print(f"{error} Nothing was written." if others else f"{first}: {error}")
                failed = True
            advance()
    raise typer.Exit(int(failed))


def _files_in(inputs: list[Path]) -> tuple[list[Path], bool]:
    """The photos and scans to recover, and whether a folder had none."""
    from recovery_engine.io.sidecars import find_inputs, is_sidecar

    paths, failed = [], False
    for path in inputs:
        found = find_inputs(path) if path.is_dir() else [path]
        if not found:
            stderr.print(f"{path}: The folder holds no photos and no scans.")
            failed = True
        paths += found
    # A wildcard such as *.png brings the masks along.
    return list(dict.fromkeys([path for path in paths if not is_sidecar(path)] or paths)), failed


def _free_folder(out: Path, source: Path, recipe: dict[str, Any], taken: set[Path]) -> Path:
    """OUT/<stem>, or <stem>-2 and so on where that holds anything but an earlier run on these same faces."""
    stem = source.stem if source.stem.strip(".") else source.name
    folder, number = out / stem, 1
    while folder in taken or (folder.exists() and not _is_earlier_run(folder, recipe)):
        number += 1
        folder = out / f"{stem}-{number}"
    taken.add(folder)
    return folder


def _is_earlier_run(folder: Path, recipe: dict[str, Any]) -> bool:
    try:
        recipes = recipe, json.loads((folder / "result.json").read_bytes())["recipe"]
        now, before = ([(each["sha256"], each["face_number"]) for each in one["inputs"]] for one in recipes)
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return now == before
