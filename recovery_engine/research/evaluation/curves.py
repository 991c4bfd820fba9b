"""The curves by which matchers are judged."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from recovery_engine.matching.calibration import Calibration

Lines = Mapping[str, tuple[np.ndarray, np.ndarray]]


def hit_rates(hits: np.ndarray, false_alarms: np.ndarray, rates: np.ndarray | float) -> np.ndarray:
    """The share of the `hits` scores above the threshold that such a share of `false_alarms` exceeds."""
    thresholds = np.quantile(false_alarms, 1 - np.asarray(rates), method="higher")
    return (hits > thresholds[..., None]).mean(-1)


def panels(plots: Mapping[tuple[str, str], Lines]) -> Figure:
    """A panel for each pair of axis labels, with a logarithmic x."""
    figure = Figure(figsize=(5.2 * len(plots), 4.4), layout="constrained")
    for axes, ((x, y), lines) in zip(
        figure.subplots(1, len(plots), squeeze=False)[0], plots.items(), strict=True
    ):
        for name, line in lines.items():
            axes.semilogx(*line, label=name.replace("$", r"\$"))
        axes.set(xlabel=x, ylabel=y)
        axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    return figure


def plot_calibration(calibration: Calibration) -> Figure:
    lines = {
        str(name): (np.array(curve.rates), np.array(curve.scores))
        for name, curve in calibration.curves.items()
    }
    return panels({("Share of strangers who reach the score", "Normalised score"): lines})
