"""`frweb view`: results on disk in the viewer, with no account and no database."""

import os
import time
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from frweb.cli.options import ModelOption
from frweb.cli.serve import Port


def view(
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="A result of `frweb recover`, or a folder that holds several."),
    ],
    port: Port = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    model: ModelOption = None,
) -> None:
    """Show recovered faces in the browser, until Ctrl-C."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "frweb.standalone.settings"
    from django.conf import settings

    from frweb.core.errors import RefusedError
    from frweb.server import web_server
    from recovery_engine.errors import EngineError
    from recovery_engine.export.stored import find_results
    from recovery_engine.model.face_model import load_model

    try:
        settings.RESULT_FOLDERS = find_results(folder)
        settings.FACE_MODEL = load_model(model) if model else None
        listener = web_server.listen(port)
    except (RefusedError, EngineError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from error
    with web_server.until_stopped():
        address = web_server.start(listener)
        typer.echo(f"Showing {folder} at {address}/ (Ctrl-C stops it)")
        if browser:
            webbrowser.open(address)
        while True:
            time.sleep(60)  # unlike a wait on a lock, Ctrl-C interrupts this on Windows too
