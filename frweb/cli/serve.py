"""`frweb serve`: the workbench, with its database and worker, in one command."""

import os
from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 picks a free one.")]


def serve(port: Port = 8000) -> None:
    """Run the workbench and its worker on this computer, until Ctrl-C."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "frweb.settings"
    from frweb.core import server
    from frweb.core.errors import RefusedError

    try:
        with server.until_stopped():
            _run(port)
    except (RefusedError, OSError) as error:
        typer.echo(f"frweb cannot start. {error}", err=True)
        raise typer.Exit(1) from error
    typer.echo("Stopped.")


def _run(port: int) -> None:
    import django
    from django.conf import settings
    from django.core.management import call_command

    from frweb.core import data_folder, server
    from frweb.jobs.supervisor import Worker

    with server.listen(port) as listener, data_folder.sole_use():
        django.setup()
        call_command("migrate", interactive=False, verbosity=0)
        # The broker never prunes delivered messages. A starting worker resends what is still queued.
        settings.EMBEDDED_BROKER_FILE.unlink(missing_ok=True)
        with Worker() as worker:
            _announce(server.start(listener))
            _fetch_networks()
            worker.keep_alive()


def _announce(address: str) -> None:
    from django.conf import settings

    from frweb.accounts.services import needs_setup, setup_path

    typer.echo(f"frweb is running at {address}/ (Ctrl-C stops it)")
    typer.echo(f"Data folder: {settings.DATA_DIR}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        typer.echo("It is running as root. An ordinary user is safer.", err=True)
    if needs_setup():
        typer.echo("\nOpen this one-time link to create the first administrator:")
        typer.secho(f"  {address}{setup_path()}\n", bold=True)


def _fetch_networks() -> None:
    from recovery_engine.errors import ModelError
    from recovery_engine.perception.store import fetch_networks

    try:
        fetch_networks()
    except ModelError as error:
        typer.echo(f"Photos can be added, but no face can be found yet. {error}", err=True)
