"""`frweb verify` with no argument. The server may keep running."""

from collections.abc import Iterable

import typer

from frweb.cli.console import progress_bars, say
from frweb.cli.install import open_install, place, reporting_refusals
from frweb.operations.wording import counted


def verify_install(delete_strays: bool) -> None:
    with reporting_refusals("The check was not finished."):
        open_install()
        say(f"Checking {place()}")
        n_problems = _check()
        _report_strays(delete_strays, n_problems)
    say(f"FAILED: {counted(n_problems, 'problem')}." if n_problems else "No problem was found.")
    if n_problems:
        raise typer.Exit(1)


def _check() -> int:
    from frweb.files.models import StoredFile
    from frweb.operations.table_scans import broken_reference, snapshot
    from frweb.operations.verifying import files, logs, records

    with progress_bars(transient=True) as progress:
        n_files, every_log = StoredFile.objects.count(), logs.every_log()
        faults = files.faults(progress("Reading files", n_files))
        n_problems = _tell("Files", faults, f"{counted(n_files, 'file')} read, each with its recorded hash.")
        faults = logs.faults(every_log, progress("Reading logs", len(every_log)))
        n_problems += _tell("Logs", faults, f"{counted(len(every_log), 'chain')} followed, each unbroken.")
    with snapshot():
        n_problems += _tell("Rows", filter(None, [broken_reference()]), "None points to a row that is gone.")
        passed = "Signed opinions, reports and originals are as they were logged."
        return n_problems + _tell("Records", records.faults(), passed)


def _tell(subject: str, faults: Iterable[str], passed: str) -> int:
    """Each as it is found, since a large site takes hours."""
    n_faults = 0
    for n_faults, fault in enumerate(faults, 1):
        say(*([f"{subject}: FAILED"] if n_faults == 1 else []), f"  {fault}")
    if not n_faults:
        say(f"{subject}: passed. {passed}")
    return n_faults


def _report_strays(delete: bool, n_problems: int) -> None:
    from frweb.operations.verifying import strays

    if not (found := strays.find()):
        say("Strays: none.")
        return
    old = [stray.key for stray in found if stray.is_old]
    say(f"Strays: {counted(len(found), 'object')} that no row names.", *(f"  {key}" for key in old))
    if len(old) < len(found):
        say(f"  Too new to tell from work in progress, and left alone: {len(found) - len(old):,}")
    if old and n_problems:
        say("  None can be deleted while there are problems: one may be a file that has lost its row.")
    elif old and delete:
        say(f"  Deleted {counted(strays.delete_old(found), 'object')}.")
    elif old:
        say("  These may hold faces. `frweb verify --delete-strays` deletes them.")
