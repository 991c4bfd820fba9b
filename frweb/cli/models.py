"""`frweb models`."""

from pathlib import Path
from typing import Annotated

import typer

from frweb.cli.console import reporting_errors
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
