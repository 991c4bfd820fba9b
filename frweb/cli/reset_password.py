"""`frweb reset-password`: a way back in when no administrator can log in."""

from typing import TYPE_CHECKING, Annotated

import typer

from frweb.cli.install import open_install, reporting_refusals
from frweb.core.errors import RefusedError

if TYPE_CHECKING:
    from frweb.accounts.models import User


def reset_password(
    username: Annotated[
        str | None, typer.Argument(help="Whose password to set. Leave it out if there is one administrator.")
    ] = None,
    remove_second_factor: Annotated[
        bool, typer.Option("--remove-second-factor", help="Also remove the authenticator and recovery codes.")
    ] = False,
) -> None:
    """Set a user's password, and end their logins and tokens. The server may keep running."""
    with reporting_refusals("No password was changed."):
        open_install()
        from frweb.accounts import selectors, services

        person = _find(username)
        services.rescue(person, _ask_for_password(person), remove_second_factor)
        typer.echo(f"{person} can now log in with the new password. Their logins and API tokens have ended.")
        typer.echo("If this site has turned passwords off, it works for one hour.")
        if selectors.has_second_factor(person):
            typer.echo("They also need a code. If that is lost too, run this with --remove-second-factor.")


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


def _ask_for_password(person: "User") -> str:
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    password = typer.prompt(f"New password for {person}", hide_input=True, confirmation_prompt=True)
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise RefusedError(" ".join(error.messages)) from error
    return str(password)
