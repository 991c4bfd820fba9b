"""`frweb models`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from frweb.cli import options
from frweb.cli.console import progress_bars, reporting_errors
from recovery_engine.errors import ModelError
from recovery_engine.perception import store

app = typer.Typer(help="Fetch the pretrained networks, or train frweb's own.", no_args_is_help=True)

Portraits = Annotated[
    list[Path], typer.Argument(metavar="DIR...", exists=True, file_okay=False, help="One photo a person.")
]
Weights = Annotated[Path, typer.Option(dir_okay=False, help="The weights file to write.")]


@app.command()
def fetch(
    to: Annotated[
        Path | None, typer.Option(file_okay=False, help="A folder to copy to a site with no connection.")
    ] = None,
) -> None:
    """Download the networks that are missing."""
    folder = to or store.default_folder()
    with reporting_errors():
        store.fetch_into(folder)
    print(f"The networks are in {folder}")


@app.command("list")
def list_networks() -> None:
    """Show where each network is."""
    with reporting_errors():
        for network in (*store.REQUIRED, *store.OPTIONAL):
            missing = "missing" if network in store.REQUIRED else "missing (optional)"
            print(f"{network.name}: {store.find(network) or missing}")


@app.command()
def train_metrics(
    portraits: Portraits,
    model: Annotated[
        Path, typer.Option(exists=True, dir_okay=False, help="The metrics go beside this file.")
    ],
    people: options.PeopleOption = None,
    rates: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Also write their error rates here.")
    ] = None,
    jobs: options.JobsOption = None,
) -> None:
    """Learn the metrics of the coefficient matchers for a face model. 'frweb train' does this too."""
    from recovery_engine.training import metrics
    from recovery_engine.training.people import people_under

    with reporting_errors(), progress_bars() as progress:
        metrics.train_metrics(people_under(portraits, people or []), model, progress, jobs, rates)


@app.command()
def train_matching(
    portraits: Portraits,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write.")],
    people: options.PeopleOption = None,
) -> None:
    """For developers: learn the default matcher and the shipped error rates again."""
    from recovery_engine.training.matching import learn_matching
    from recovery_engine.training.people import people_under

    with reporting_errors(), progress_bars() as progress:
        learn_matching(people_under(portraits, people or []), out, progress)


@app.command()
def train_deformation(
    portraits: Portraits,
    people: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="A sub-folder a person, as in the London set.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write.")],
) -> None:
    """For developers: learn the deformation matcher, its baselines and their error rates again."""
    from recovery_engine.training.deformation import learn_deformation
    from recovery_engine.training.people import people_under

    with reporting_errors(), progress_bars() as progress:
        learn_deformation(people_under(portraits, [people]), out, progress)


@app.command()
def train_finders(portraits: Portraits, out: Weights) -> None:
    """For developers: learn the active appearance model and the pictorial structure again."""
    from recovery_engine.training.finders import learn_finders

    with reporting_errors(), progress_bars() as progress:
        learn_finders(portraits, out, progress)


@app.command()
def train_occlusion(portraits: Portraits, out: Weights) -> None:
    """For developers: learn the occlusion network again from photos of bare faces. Needs PyTorch."""
    with reporting_errors(), progress_bars() as progress:
        _require("torch")
        from recovery_engine.training.occlusion import learn_occlusion

        learn_occlusion(portraits, out, progress)


@app.command()
def train_clarifier(portraits: Portraits, out: Weights) -> None:
    """For developers: learn again how a small face is redrawn for SFace. Needs PyTorch and onnx."""
    with reporting_errors(), progress_bars() as progress:
        _require("torch", "onnx")
        from recovery_engine.training.clarifying import learn_clarifier

        learn_clarifier(portraits, out, progress)


def _require(*packages: str) -> None:
    if missing := [name for name in packages if not find_spec(name)]:
        raise ModelError(f"Learning this network needs more: pip install {' '.join(missing)}")
