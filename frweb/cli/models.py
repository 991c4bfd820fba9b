"""`frweb models`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from frweb.cli.console import progress_bars, reporting_errors
from recovery_engine.errors import ModelError
from recovery_engine.perception import store

app = typer.Typer(help="The pretrained networks.", no_args_is_help=True)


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
def train_occlusion(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", exists=True, file_okay=False)],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The weights file to write.")],
) -> None:
    """For developers: learn the occlusion network again from photos of bare faces. Needs PyTorch."""
    with reporting_errors(), progress_bars() as progress:
        if not find_spec("torch"):
            raise ModelError("Learning the occlusion network needs PyTorch: pip install torch")
        from recovery_engine.training.occlusion import learn_occlusion

        learn_occlusion(folders, out, progress)


@app.command()
def train_matching(
    portraits: Annotated[
        list[Path], typer.Argument(metavar="DIR...", exists=True, file_okay=False, help="One photo a person.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write.")],
    people: Annotated[
        list[Path] | None, typer.Option(exists=True, file_okay=False, help="A sub-folder a person.")
    ] = None,
) -> None:
    """For developers: learn the default matcher and the shipped error rates again."""
    from recovery_engine.training.matching import learn_matching

    with reporting_errors(), progress_bars() as progress:
        learn_matching(portraits, people or [], out, progress)
