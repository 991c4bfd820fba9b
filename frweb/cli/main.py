"""Puts the commands together."""

import typer

from frweb.cli import models
from frweb.cli.evaluate import evaluate
from frweb.cli.recover import recover
from frweb.cli.serve import serve
from frweb.cli.train import train
from frweb.cli.view import view

app = typer.Typer(
    help="Recover a frontal, textured 3D face from a poor photo.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve, recover, view, train, evaluate):
    app.command()(command)
app.add_typer(models.app, name="models")
