"""`frweb reset-password`: a way back in when no administrator can log in."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from frweb.core.errors import RefusedError

if TYPE_CHECKING:
    from frweb.accounts.models import User


def reset_password(
    username: Annotated[
        str | None, typer.Argument(help="Whose password to set. Leave it out if there is one administrator.")
    ] = None,
) -> None:
    """Set a user's password from this terminal, and end their logins. The server may keep running."""
    try:
        _open_database()
        person = _find(username)
        _set_password(person)
    except RefusedError as error:
        typer.echo(f"No password was changed. {error}", err=True)
        raise typer.Exit(1) from error
    typer.echo(f"{person} can now log in with the new password.")


def _open_database() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "frweb.settings"
    import django
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from frweb.core.data_folder import DATABASE_FILE
    from recovery_engine.perception.store import data_dir

    # Before the settings are loaded, as they would make a data folder in the wrong place.
    if not (os.environ.get("DATABASE_URL") or (data_dir() / DATABASE_FILE).exists()):
        raise RefusedError(f"{data_dir()} holds no database. Set FRWEB_DATA_DIR as the server has it.")
    django.setup()
    migrations = MigrationExecutor(connection)
    if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        raise RefusedError("The database is not up to date. Start `frweb serve` once, then try again.")


def _find(username: str | None) -> "User":
    from frweb.accounts.models import User

    administrators = list(User.objects.filter(is_superuser=True, is_active=True))
    if not User.objects.exists():
        raise RefusedError("There are no accounts yet. `frweb serve` prints a link that makes the first.")
    if username is None and len(administrators) == 1:
        return administrators[0]
    person = User.objects.filter(username__iexact=username or "").first()
    if person is None:
        cause = f"There is no user named “{username}”." if username else "Name the user."
        raise RefusedError(f"{cause} The administrators are: {', '.join(map(str, administrators))}.")
    if not person.is_active:
        raise RefusedError(f"{person} is deactivated. An administrator can reactivate the account.")
    return person


def _set_password(person: "User") -> None:
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    from frweb.accounts.services import set_password

    password = typer.prompt(f"New password for {person}", hide_input=True, confirmation_prompt=True)
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise RefusedError(" ".join(error.messages)) from error
    set_password(None, person, password, f"Set the password of {person} with frweb reset-password")
