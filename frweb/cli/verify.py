"""`frweb verify`: checks an install; or, with no account and no database, a backup or a disclosure bundle."""

from pathlib import Path
from typing import Annotated

import typer

from frweb.cli.backup import verify_backup
from frweb.cli.verify_install import verify_install


def verify(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[BUNDLE|BACKUP]",
            help="The ZIP from a case's Reports tab, or a backup's folder. With neither, this install.",
        ),
    ] = None,
    sha256: Annotated[
        str,
        typer.Option(metavar="HASH", help="The bundle's SHA-256, as its sender gave it by another route."),
    ] = "",
    replay: Annotated[
        bool, typer.Option(help="Repeat a bundle's recoveries, corrections and frames.")
    ] = True,
    delete_strays: Annotated[
        bool, typer.Option("--delete-strays", help="Delete the install's old objects that no row names.")
    ] = False,
) -> None:
    """Check this install's files, logs and signed work; or a backup; or a disclosure bundle.

    Exits 1 if anything was changed. For a bundle, 3 means that only a replay differs or could not run.
    """
    is_bundle = path is not None and not path.is_dir()
    if (sha256 or not replay) and not is_bundle:
        raise typer.BadParameter("--sha256 and --no-replay are for a bundle.")
    if delete_strays and path:
        raise typer.BadParameter("--delete-strays is for the install. Give no path with it.")
    if path is None:
        verify_install(delete_strays)
    elif is_bundle:
        from frweb.cli.verify_bundle import verify_bundle  # it imports NumPy, which --help must not

        verify_bundle(path, sha256, replay)
    else:
        verify_backup(path)
