"""`frweb match`."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from frweb.cli import options
from frweb.cli.batch import Batch
from frweb.cli.console import report_skipped, reporting_errors, stderr
from recovery_engine.errors import InputError
from recovery_engine.settings import MatcherName

if TYPE_CHECKING:
    from recovery_engine.matching.calibration import Rate


def _folder(meaning: str) -> Any:  # noqa: ANN401
    return typer.Option(metavar="DIR", exists=True, file_okay=False, help=meaning)


Rows = list[Sequence[object]]

SEARCH_COLUMNS = (
    "probe",
    "reference",
    "rank",
    "score",
    "false_match_rate",
    "decision",
    "rate_is",
    "condition",
    "matcher",
    "notes",
)


def match(
    out: Annotated[Path, typer.Option(dir_okay=False, help="The CSV file to write.")],
    gallery: Annotated[Path | None, _folder("Known people, in a sub-folder each.")] = None,
    probes: Annotated[Path | None, _folder("The photos and clips to search for.")] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Compare these pairs, in place of a search.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="People to list for each probe.")] = 10,
    face: options.FaceOption = 1,
    matcher: options.MatcherOption = MatcherName.DEFAULT,
    calibration: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Error rates from 'frweb calibrate'.")
    ] = None,
    model: options.ModelOption = None,
    jobs: options.JobsOption = None,
) -> None:
    """Search a gallery for each probe, or compare pairs of photos. A score is an investigative lead only."""
    if (gallery is None) != (probes is None) or (gallery is None) == (pairs is None):
        raise typer.BadParameter("Give --gallery and --probes, or else --pairs.")
    from recovery_engine.matching.photos import Reader
    from recovery_engine.perception.store import fetch_networks

    with reporting_errors():
        if pairs and out.exists() and pairs.exists() and out.samefile(pairs):
            raise InputError("--out would overwrite the file of pairs. Name another.")
        out.parent.mkdir(parents=True, exist_ok=True)
        fetch_networks()
        batch = Batch(Reader(matcher, model, jobs), face)
        if gallery and probes:
            rows = _search(batch, gallery, probes, top, calibration)
        else:
            rows = _compare(batch, Path(str(pairs)), calibration)
        used = batch.reader.matcher()
        with out.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
            csv.writer(file).writerows(rows)
    if used.caution:
        stderr.print(used.caution)
    print(f"Wrote {typer.format_filename(out)}. Investigative leads only: decide on the original photos.")
    raise typer.Exit(int(bool(batch.failed)))


def _search(batch: Batch, gallery: Path, probes: Path, top: int, own: Path | None) -> Rows:
    import numpy as np

    from recovery_engine.matching.matchers import calibration_for
    from recovery_engine.matching.photos import people_in
    from recovery_engine.matching.search import SCORES_ONLY, Decision, Gallery, search, why_no_decision
    from recovery_engine.matching.self_search import with_own_rates

    people, questioned = (
        people_in(gallery, report_skipped),
        list(people_in(probes, report_skipped, with_clips=True)),
    )
    matcher = batch.reader.matcher()
    if not (calibration := calibration_for(matcher, own)).curves:
        stderr.print(f"{SCORES_ONLY} Every decision is 'unsuitable'.")
    templates = batch.templates("Enrolling", list(people))
    if not (references := list(templates)):
        stderr.print(f"No photo in {gallery} could be enrolled, so nothing was searched.")
    numbers = np.unique([people[path] for path in references], return_inverse=True)[1]
    enrolled = with_own_rates(Gallery(np.array(list(templates.values())), numbers), matcher)
    read = batch.probes("Searching", questioned) if references else {}

    def rows_of(path: Path) -> Iterator[Sequence[object]]:
        if (probe := read.get(path)) is None:
            name = _text(path.relative_to(probes).as_posix())
            yield name, "", "", "", "", Decision.UNSUITABLE, "", "", matcher.name, batch.why_unread(path)
            return
        if (why := why_no_decision(probe.quality, enrolled, calibration)) not in ("", SCORES_ONLY):
            stderr.print(f"{path}: Unsuitable. {why}")
        for lead in search(probe, enrolled, calibration, top):
            names = path.relative_to(probes), references[lead.row].relative_to(gallery)
            rate, basis = _rate_cells(lead.rate)
            yield (
                *(_text(name.as_posix()) for name in names),
                lead.rank,
                f"{lead.score:.4f}",
                rate,
                lead.decision,
                basis,
                probe.quality.condition,
                matcher.name,
                batch.notes_on(path, references[lead.row]),
            )

    return [SEARCH_COLUMNS, *(row for path in questioned for row in rows_of(path))]


def _compare(batch: Batch, table: Path, own: Path | None) -> Rows:
    from recovery_engine.io.pairs import COLUMNS, read_pairs
    from recovery_engine.matching.matchers import calibration_for
    from recovery_engine.matching.search import compare

    pairs, matcher = read_pairs(table), batch.reader.matcher()
    calibration = calibration_for(matcher, own)
    paths = {cell: _located(cell, table) for pair in pairs for cell in pair}
    left, right = (list(dict.fromkeys(paths[cell] for cell in column)) for column in zip(*pairs, strict=True))
    probes = batch.probes("Reading probes", left)
    templates = batch.templates("Reading references", right)
    for path, probe in list(probes.items()):
        if why := probe.quality.why_unsuitable:
            stderr.print(f"{path}: Unsuitable. {why}")
            del probes[path]

    def cells(probe: Path, reference: Path) -> tuple[str, ...]:
        if probe not in probes or reference not in templates:
            return "", "", "", matcher.name, ""
        lead = compare(probes[probe], templates[reference], calibration)
        return f"{lead.score:.4f}", *_rate_cells(lead.rate), matcher.name, batch.notes_on(probe, reference)

    return [
        (*COLUMNS, "score", "false_match_rate", "rate_is", "matcher", "notes"),
        *((*map(_text, pair), *cells(*map(paths.__getitem__, pair))) for pair in pairs),
    ]


def _rate_cells(rate: "Rate | None") -> tuple[str, str]:
    return (f"{rate.value:.3g}", "measured" if rate.is_measured else "upper bound") if rate else ("", "")


def _located(cell: str, table: Path) -> Path:
    """A relative path starts at the current folder or at the table's."""
    here, beside = Path(cell), table.parent / cell
    if here.exists() and beside.exists() and not here.samefile(beside):
        raise InputError(
            f"'{cell}' could be {here.resolve()} or {beside.resolve()}. Run this in the table's folder."
        )
    return beside if beside.exists() else here


def _text(path: str) -> str:
    """A spreadsheet would run a name that starts like a formula. This is the same path, and it will not."""
    return f"./{path}" if path.startswith(("=", "+", "-", "@", "\t", "\r")) else path
