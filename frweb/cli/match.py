"""`frweb match`."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from frweb.cli import options
from frweb.cli.console import progress_bars, reporting_errors, stderr
from recovery_engine.errors import InputError
from recovery_engine.settings import MatcherName

if TYPE_CHECKING:
    from recovery_engine.matching.calibration import Rate
    from recovery_engine.matching.photos import Reader

Folder = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", exists=True, file_okay=False, help="Photos. In a gallery, sub-folders are people."
    ),
]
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
)


def match(
    out: Annotated[Path, typer.Option(dir_okay=False, help="The CSV file to write.")],
    gallery: Folder = None,
    probes: Folder = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Compare these pairs, in place of a search.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="People to list for each probe.")] = 10,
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
        reader, failed = Reader(matcher, model, jobs), set[Path]()
        if gallery and probes:
            rows = _search(reader, gallery, probes, top, calibration, failed)
        else:
            rows = _compare(reader, Path(str(pairs)), calibration, failed)
        used = reader.matcher()
        rows = [(*rows[0], "matcher"), *((*row, used.name) for row in rows[1:])]
        with out.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
            csv.writer(file).writerows(rows)
    if used.caution:
        stderr.print(used.caution)
    print(f"Wrote {typer.format_filename(out)}. Investigative leads only: decide on the original photos.")
    raise typer.Exit(int(bool(failed)))


def usable(title: str, paths: Sequence[Path], answers: Iterable[Any], failed: set[Path]) -> dict[Path, Any]:
    """The answers for the photos that could be read. The others are named, and added to `failed`."""
    found = {}
    with progress_bars(transient=True) as progress:
        advance = progress(title, len(paths))
        for path, answer in zip(paths, answers, strict=True):
            if not isinstance(answer, InputError):
                found[path] = answer
            elif path not in failed:
                stderr.print(f"{path}: {answer}")
                failed.add(path)
            advance()
    return found


def _search(
    reader: "Reader", gallery: Path, probes: Path, top: int, own: Path | None, failed: set[Path]
) -> Rows:
    import numpy as np

    from recovery_engine.matching.matchers import calibration_for
    from recovery_engine.matching.photos import people_in
    from recovery_engine.matching.search import SCORES_ONLY, Decision, Gallery, search, why_no_decision
    from recovery_engine.matching.self_search import with_own_rates

    people, questioned = people_in(gallery), list(people_in(probes))
    if not (calibration := calibration_for(reader.matcher(), own)).curves:
        stderr.print(f"{SCORES_ONLY} Every decision is 'unsuitable'.")
    templates = usable("Enrolling", list(people), reader.templates(list(people)), failed)
    if not (references := list(templates)):
        stderr.print(f"No photo in {gallery} could be enrolled, so nothing was searched.")
    numbers = np.unique([people[path] for path in references], return_inverse=True)[1]
    enrolled = with_own_rates(Gallery(np.array(list(templates.values())), numbers), reader.matcher())
    read = usable("Searching", questioned, reader.probes(questioned), failed) if references else {}

    def rows_of(path: Path) -> Iterator[Sequence[object]]:
        if (probe := read.get(path)) is None:
            yield _text(path.relative_to(probes).as_posix()), "", "", "", "", Decision.UNSUITABLE, "", ""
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
            )

    return [SEARCH_COLUMNS, *(row for path in questioned for row in rows_of(path))]


def _compare(reader: "Reader", table: Path, own: Path | None, failed: set[Path]) -> Rows:
    from recovery_engine.io.pairs import COLUMNS, read_pairs
    from recovery_engine.matching.matchers import calibration_for
    from recovery_engine.matching.search import compare

    pairs = read_pairs(table)
    calibration = calibration_for(reader.matcher(), own)
    paths = {cell: _located(cell, table) for pair in pairs for cell in pair}
    left, right = (list(dict.fromkeys(paths[cell] for cell in column)) for column in zip(*pairs, strict=True))
    probes = usable("Reading probes", left, reader.probes(left), failed)
    templates = usable("Reading references", right, reader.templates(right), failed)
    for path, probe in list(probes.items()):
        if why := probe.quality.why_unsuitable:
            stderr.print(f"{path}: Unsuitable. {why}")
            del probes[path]

    def cells(probe: Path, reference: Path) -> tuple[str, ...]:
        if probe not in probes or reference not in templates:
            return "", "", ""
        lead = compare(probes[probe], templates[reference], calibration)
        return f"{lead.score:.4f}", *_rate_cells(lead.rate)

    return [
        (*COLUMNS, "score", "false_match_rate", "rate_is"),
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
