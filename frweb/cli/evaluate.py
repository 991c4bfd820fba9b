"""`frweb evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from frweb.cli import options
from frweb.cli.console import print_table, progress_bars, reporting_errors, stderr
from recovery_engine.settings import DeviceChoice, MatcherName, Settings


class Protocol(StrEnum):
    RESTORATION = "restoration"
    RECOGNITION = "recognition"
    SWEEPS = "sweeps"
    SHEET = "sheet"
    FRONTAL = "frontal"
    PROFILES = "profiles"
    MUGSHOTS = "mugshots"
    PROFILE_POINTS = "profile-points"
    SCANS = "scans"
    HEADS = "heads"
    YAW = "yaw"
    LIGHT = "light"
    OCCLUSION = "occlusion"
    GROUPS = "groups"
    IDENTIFICATION = "identification"
    CLIPS = "clips"
    TRACKING = "tracking"
    PAIRS = "pairs"
    VERIFICATION_SWEEPS = "verification-sweeps"
    MATCHERS = "matchers"
    LANDMARKS = "landmarks"
    GROUP_RATES = "group-rates"
    DAMAGE_RATES = "damage-rates"
    LOW_RANK = "low-rank"


def evaluate(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", exists=True, file_okay=False, help="The test data.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="Where tables, plots and contact sheets go.")],
    protocol: Annotated[
        list[Protocol] | None, typer.Option(help="What to measure. By default: restoration and sweeps.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take only so many photos or people.")] = None,
    model: options.ModelOption = None,
    solver: options.SolverOption = Settings.solver,
    find_occlusion: options.OcclusionOption = Settings.find_occlusion,
    even_light: options.LightOption = Settings.even_light,
    refine: options.RefineOption = Settings.refine,
    matcher: options.MatcherOption = MatcherName.DEFAULT,
    device: options.DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Measure recovery and matching on photos whose truth is known."""
    from recovery_engine.model.face_model import chosen_model
    from recovery_engine.research.evaluation.protocols import PROTOCOLS
    from recovery_engine.research.evaluation.report import write_report
    from recovery_engine.research.evaluation.trial import Trial
    from recovery_engine.solvers.devices import find_device

    with reporting_errors():
        face_model = chosen_model(model).on(find_device(device))
        settings = Settings(solver, find_occlusion, even_light, refine)
        out.mkdir(parents=True, exist_ok=True)
        for name in protocol or (Protocol.RESTORATION, Protocol.SWEEPS):
            with progress_bars(transient=True) as progress:
                trial = Trial(folder, face_model, settings, limit, progress, stderr.print, matcher, model)
                report = PROTOCOLS[name](trial)
            write_report(report, name, out)
            print_table(name, report.rows)
    print(f"Wrote {out}")
