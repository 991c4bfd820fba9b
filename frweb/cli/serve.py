"""`frweb serve`: the workbench, with its database and worker, in one command."""

import os
from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 picks a free one.")]
Host = Annotated[
    str, typer.Option(metavar="IP", help="The address to listen on. Any other needs FRWEB_PUBLIC_URL.")
]
Proxy = Annotated[
    str | None,
    typer.Option(metavar="IP", help="The address of the HTTPS proxy, if it is not on this computer."),
]


def serve(port: Port = 8000, host: Host = "127.0.0.1", proxy: Proxy = None) -> None:
    """Run the workbench and its worker, until Ctrl-C.

    To serve other computers, put an HTTPS proxy in front, and set FRWEB_PUBLIC_URL to its address.
    """
    os.environ["DJANGO_SETTINGS_MODULE"] = "frweb.settings"
    from frweb.core import server
    from frweb.core.errors import RefusedError

    try:
        with server.until_stopped():
            _run(port, host, proxy)
    except (RefusedError, OSError) as error:
        typer.echo(f"frweb cannot start. {error}", err=True)
        raise typer.Exit(1) from error
    typer.echo("Stopped.")


def _run(port: int, host: str, proxy: str | None) -> None:
    import django
    from django.conf import settings
    from django.core.management import call_command

    from frweb.core import data_folder, public, server
    from frweb.jobs import broker
    from frweb.jobs.supervisor import Worker, keep_alive

    host, proxy = public.route(settings.PUBLIC_URL, host, proxy)
    with server.listen(port, host) as listener, data_folder.sole_use():
        django.setup()
        call_command("migrate", interactive=False, verbosity=0)
        broker.prune()
        with Worker() as worker:
            _announce(server.start(listener, proxy), proxy)
            _fetch_networks()
            keep_alive(worker)


def _announce(address: str, proxy: str | None) -> None:
    from django.conf import settings

    from frweb.accounts.services import needs_setup, setup_path

    if settings.PUBLIC_URL:
        typer.echo(f"Point the HTTPS proxy at {address}. Only requests that {proxy} forwards are served.")
        address = settings.PUBLIC_URL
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
