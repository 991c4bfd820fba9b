"""`frweb serve`: the workbench, with its database and worker, in one command."""

import contextlib
import os
from typing import Annotated, Any

import typer

from frweb.cli.install import reporting_refusals, set_up_django, share_cores
from frweb.core.errors import RefusedError

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 picks a free one.")]
Host = Annotated[
    str, typer.Option(metavar="IP", help="The address to listen on. Any other needs FRWEB_PUBLIC_URL.")
]
Proxy = Annotated[
    str | None,
    typer.Option(metavar="IP", help="The address of the HTTPS proxy, if it is not on this computer."),
]
Processes = Annotated[
    int, typer.Option(min=1, max=64, help="Web processes, of which each uses about a core. More need Redis.")
]
WithWorker = Annotated[bool, typer.Option(help="Run a worker too. Without one, run `frweb worker`.")]


def serve(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    proxy: Proxy = None,
    processes: Processes = 1,
    worker: WithWorker = True,
) -> None:
    """Run the workbench and its worker, until Ctrl-C.

    To serve other computers, put an HTTPS proxy in front, and set FRWEB_PUBLIC_URL to its address.
    """
    share_cores()
    os.environ["DJANGO_SETTINGS_MODULE"] = "frweb.settings"
    from frweb.server import web_server

    with reporting_refusals("frweb cannot start."), web_server.until_stopped():
        _run(port, host, proxy, processes, worker)
    typer.echo("Stopped.")


def _run(port: int, host: str, proxy: str | None, processes: int, has_worker: bool) -> None:
    from django.conf import settings

    from frweb.jobs.supervisor import Worker, keep_alive
    from frweb.server import data_folder, public, web_server
    from frweb.server.web_processes import WebProcess

    host, proxy = public.route(settings.PUBLIC_URL, host, proxy)
    if processes > 1 and not settings.SHARED_CACHE_URL:
        raise RefusedError(
            "Several web processes need Redis, to count wrong passwords together. Set CELERY_BROKER_URL."
        )
    with web_server.listen(port, host) as listener, data_folder.sole_use(), contextlib.ExitStack() as stack:
        _prepare()
        children: list[Any] = [WebProcess(listener, proxy) for _ in range(processes - 1)]
        children += [Worker()] if has_worker else []
        for child in children:
            stack.enter_context(child)
        _announce(web_server.start(listener, proxy), proxy)
        _fetch_networks()
        keep_alive(*children)


def _prepare() -> None:
    set_up_django()
    from frweb.operations.backup.handover import require_own_files
    from frweb.operations.monitoring import health
    from frweb.server.migration import migrate

    health.require_database()
    health.require_storage()
    migrate()
    require_own_files()
    for outage in health.outages():
        typer.echo(outage, err=True)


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
