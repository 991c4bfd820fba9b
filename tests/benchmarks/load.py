"""`python -m tests.benchmarks.load`: a unit of analysts at work, at two sizes of data, on each database."""

import asyncio
import time
from pathlib import Path
from typing import Annotated

import typer

from tests.benchmarks import reporting, runs
from tests.benchmarks.installs import Database, installed

FAULTS_SHOWN = 30


def load(
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write the tables here.")] = None,
    database: Annotated[list[Database] | None, typer.Option(help="By default, both.")] = None,
    analysts: Annotated[int, typer.Option(min=1)] = 25,
    seconds: Annotated[float, typer.Option(min=1, help="Of each run.")] = 300,
) -> None:
    """Start throw-away installs on loopback, put analysts to work on them, and report.

    It exits 1 if a request fails, a save is lost, a recovery does not finish, or the 95th percentile more
    than doubles with ten times the data.
    """
    if out:
        out.touch()  # so that a bad path fails now
    pairs = {each: asyncio.run(_run_both_sizes(each, analysts, seconds)) for each in database or Database}
    faults = reporting.faults_of(pairs)
    verdict = "\n".join(f"- {fault}" for fault in faults[:FAULTS_SHOWN]) or "Every check passed."
    report = f"{analysts} analysts, {seconds:.0f} seconds a run.\n\n{reporting.tables(pairs)}\n\n{verdict}\n"
    typer.echo(report)
    if out:
        out.write_text(report, encoding="utf-8")
    raise typer.Exit(1 if faults else 0)


async def _run_both_sizes(database: Database, n_analysts: int, seconds: float) -> tuple[runs.Run, runs.Run]:
    """They are prepared side by side, to save time. One lies idle while the other is measured."""
    start = time.monotonic()
    with installed(database) as base, installed(database) as grown:
        units = await asyncio.gather(
            runs.staff(base, n_analysts, 1), runs.staff(grown, n_analysts, reporting.GROWTH)
        )
        typer.echo(f"{database.label} was ready in {time.monotonic() - start:.0f} s.", err=True)
        first, second = [await runs.measure(unit, seconds) for unit in units]
        await asyncio.gather(*(unit.close() for unit in units))
        if first.faults or second.faults:
            typer.echo(base.server.output() + grown.server.output(), err=True)
        return first, second


if __name__ == "__main__":
    typer.run(load)
