"""What a protocol gives, and how that is written: tables, plots and a contact sheet."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from recovery_engine.export.pictures import encode_png, labelled

Row = dict[str, float | str]

_RESAMPLES = 2000
_SHEET_WIDTH_PX = 2100


@dataclass(frozen=True)
class Plot:
    """Columns of the table against one of its columns, with a panel for each value of another."""

    x: str
    ys: tuple[str, ...]
    panels: str | None = None


@dataclass
class Report:
    rows: list[Row] = field(default_factory=list)
    plot: Plot | None = None
    strips: list[list[np.ndarray]] = field(default_factory=list)
    """For the contact sheet: equally many square pictures for each face."""
    figure: Figure | None = None
    """In place of a `plot`, for curves that are not in the table."""


def interval(values: Sequence[float] | np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean. Give one value for each person."""
    drawn = np.random.default_rng(0).choice(len(values), (_RESAMPLES, len(values)))
    means = np.average(np.asarray(values)[drawn], 1, None if weights is None else weights[drawn])
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def cell(value: float | str) -> str:
    return (
        f"{value:.5g}"
        if isinstance(value, float) and abs(value) < 2
        else f"{value:.2f}"
        if isinstance(value, float)
        else str(value)
    )


def write_report(report: Report, name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(report.rows[0])
        writer.writerows(
            [_as_text(value) if isinstance(value, str) else cell(value) for value in row.values()]
            for row in report.rows
        )
    if figure := _figure(report.rows, report.plot) if report.plot else report.figure:
        figure.savefig(folder / f"{name}-plot.png", dpi=110)
    if report.strips:
        (folder / f"{name}-sheet.png").write_bytes(encode_png(labelled(_sheet(report.strips))))


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


def _figure(rows: list[Row], plot: Plot) -> Figure:
    panels: dict[str, list[Row]] = {}
    for row in rows:
        panels.setdefault(str(row[plot.panels]) if plot.panels else "", []).append(row)
    figure = Figure(figsize=(max(4.2 * len(panels), 8), 4), layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, own) in zip(all_axes, panels.items(), strict=True):
        # Matplotlib reads text between dollar signs as a formula.
        xs = [x.replace("$", r"\$") if isinstance(x := row[plot.x], str) else x for row in own]
        for column in plot.ys:
            axes.plot(xs, [row[column] for row in own], "o" if isinstance(xs[0], str) else "o-", label=column)
        axes.set(xlabel=title or plot.x)
        axes.tick_params("x", labelrotation=20 if isinstance(xs[0], str) else 0)
        axes.grid(alpha=0.3)
    all_axes[0].legend()
    return figure


def _sheet(strips: list[list[np.ndarray]]) -> np.ndarray:
    joined = [np.pad(np.hstack(strip), ((0, 6), (0, 12), (0, 0))) for strip in strips]
    across = min(max(_SHEET_WIDTH_PX // joined[0].shape[1], 1), len(joined))
    joined += [np.zeros_like(joined[0])] * (-len(joined) % across)
    rows = [np.hstack(joined[start : start + across]) for start in range(0, len(joined), across)]
    # The last, empty row is for the label.
    return np.vstack([*rows, np.zeros_like(rows[0][: _SHEET_WIDTH_PX // 22])])
