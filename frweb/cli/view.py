"""`frweb view`: results on disk in the viewer, with no account and no database."""

import os
import time
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from frweb.cli.serve import Port


def view(
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="A result of `frweb recover`, or a folder that holds several."),
    ],
    port: Port = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Show recovered faces in the browser, until Ctrl-C."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "frweb.standalone.settings"
    from django.conf import settings

    from frweb.core import server
    from frweb.core.errors import RefusedError
    from frweb.standalone.folders import find_results

    try:
        settings.RESULT_FOLDERS = find_results(folder)
        listener = server.listen(port)
    except RefusedError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from error
    with server.until_stopped():
        address = server.start(listener)
        typer.echo(f"Showing {folder} at {address}/ (Ctrl-C stops it)")
        if browser:
            webbrowser.open(address)
        while True:
            time.sleep(60)  # unlike a wait on a lock, Ctrl-C interrupts this on Windows too
