"""`frweb calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from frweb.cli import options
from frweb.cli.batch import Batch
from frweb.cli.console import print_table, report_skipped, reporting_errors
from recovery_engine.errors import InputError

Folder = Annotated[
    Path,
    typer.Option(
        metavar="DIR", exists=True, file_okay=False, help="Sub-folders are people, named alike in both."
    ),
]


def calibrate(
    gallery: Folder,
    probes: Folder,
    out: Annotated[
        Path, typer.Option(dir_okay=False, help="The JSON file to write. Its curves go beside it.")
    ],
    jobs: options.JobsOption = None,
) -> None:
    """Measure how often strangers reach each score on your own photos. That can only raise a rate."""
    import numpy as np

    from recovery_engine.matching import calibration
    from recovery_engine.matching.matchers import calibration_for
    from recovery_engine.matching.photos import Reader, people_in
    from recovery_engine.matching.search import SCORES_ONLY
    from recovery_engine.perception.store import fetch_networks
    from recovery_engine.research.evaluation.curves import plot_calibration

    with reporting_errors():
        known, questioned = people_in(gallery, report_skipped), people_in(probes, report_skipped)
        if loose := [path for path in questioned if path.parent == probes] + [
            path for path in known if path.parent == gallery
        ]:
            raise InputError(
                f"{loose[0]} is in no person's folder, so nobody can be called a stranger to it."
            )
        out.parent.mkdir(parents=True, exist_ok=True)
        fetch_networks()
        batch = Batch(Reader(n_processes=jobs))
        if not (built_in := calibration_for(batch.reader.matcher())).curves:
            raise InputError(f"{SCORES_ONLY} A calibration cannot give it one.")
        templates = batch.templates("Enrolling", list(known))
        read = batch.probes("Reading probes", list(questioned))
        read = {path: probe for path, probe in read.items() if not probe.quality.why_unsuitable}
        if not (templates and read):
            raise InputError("Calibration needs usable photos in both folders.")
        matrix, names = (
            np.array(list(templates.values())),
            np.array([known[path].casefold() for path in templates]),
        )
        measured = calibration.calibrate(
            built_in.matcher,
            np.array([probe.normalised_scores(matrix) for probe in read.values()]),
            np.array([names != questioned[path].casefold() for path in read]),
            np.array([probe.quality.condition for probe in read.values()]),
        )
        if not measured.curves:
            raise InputError(
                f"Calibration needs {calibration.FEWEST_PROBES} probes in one condition, and "
                f"{calibration.FEWEST_COMPARISONS:,} comparisons of them with strangers."
            )
        measured.save(out)
        plot_calibration(measured).savefig(plot := out.with_name(f"{out.stem}-curves.png"), dpi=110)
    print_table(
        "Measured. A probe in any other condition will be unsuitable.",
        [
            {
                "condition": name,
                "probes": curve.n_probes,
                "comparisons": curve.n_comparisons,
                "least_rate": curve.rates[-1],
            }
            for name, curve in measured.curves.items()
        ],
    )
    print(f"Wrote {out} and {plot}")
    raise typer.Exit(int(bool(batch.failed)))
