"""`frweb evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from frweb.cli import options
from frweb.cli.console import progress_bars, reporting_errors, stderr
from recovery_engine.settings import Settings


class Protocol(StrEnum):
    RESTORATION = "restoration"
    SWEEPS = "sweeps"
    SHEET = "sheet"
    FRONTAL = "frontal"
    PROFILES = "profiles"
    SCANS = "scans"
    HEADS = "heads"
    YAW = "yaw"
    LIGHT = "light"
    OCCLUSION = "occlusion"
    GROUPS = "groups"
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
) -> None:
    """Measure recovery on photos whose truth is known."""
    from recovery_engine.evaluation.protocols import PROTOCOLS
    from recovery_engine.evaluation.report import cell, write_report
    from recovery_engine.evaluation.trial import Trial
    from recovery_engine.model.face_model import default_model, load_model

    with reporting_errors():
        face_model = load_model(model) if model else default_model()
        settings = Settings(solver, find_occlusion, even_light, refine)
        out.mkdir(parents=True, exist_ok=True)
        for name in protocol or (Protocol.RESTORATION, Protocol.SWEEPS):
            with progress_bars(transient=True) as progress:
                report = PROTOCOLS[name](Trial(folder, face_model, settings, limit, progress, stderr.print))
            write_report(report, name, out)
            table = Table(*report.rows[0], title=name, title_justify="left", box=None)
            for row in report.rows:
                table.add_row(*map(cell, row.values()))
            Console(markup=False, emoji=False, width=200).print(table)
    print(f"Wrote {out}")
