"""A calibration's curves as coordinates for the page's small charts, one for each condition."""

import math
from dataclasses import dataclass

import numpy as np

from frweb.searches.wording import one_in
from recovery_engine.api.matching import Calibration, Condition, Curve

# The plot's edges within the template's viewBox, and the rate at its foot as a power of ten.
_LEFT, _RIGHT, _TOP, _FOOT, _DECADES = 66, 210, 8, 112, 6
RATE_TICKS = [
    (round(_TOP + (_FOOT - _TOP) * power / _DECADES), label)
    for power, label in ((0, "All"), (2, "1 in 100"), (4, "1 in 10,000"), (6, "1 in a million"))
]


@dataclass(frozen=True)
class Chart:
    condition: Condition
    curve: Curve
    line: str
    built_in_line: str
    score_ticks: list[tuple[int, str]]

    @property
    def least_rate(self) -> str:
        return one_in(self.curve.rates[-1])


def charts(measured: Calibration, built_in: Calibration | None = None) -> list[Chart]:
    """They share one scale, so that conditions can be compared by eye."""
    usual = built_in.curves if built_in and built_in.matcher == measured.matcher else {}
    if not (curves := [*measured.curves.values(), *usual.values()]):
        return []
    low, high = min(curve.scores[0] for curve in curves), max(curve.scores[-1] for curve in curves)

    def across(score: float) -> float:
        return float(np.interp(score, (low, high), (_LEFT, _RIGHT)))

    def line(curve: Curve | None) -> str:
        points = zip(curve.scores, curve.rates, strict=True) if curve else ()
        return " ".join(
            f"{across(score):.1f},{_down(rate):.1f}" for score, rate in points if rate >= 10**-_DECADES
        )

    step = _round_step((high - low) / 5)
    ticks = [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    labelled = [(round(across(tick)), f"{tick:g}") for tick in ticks]
    return [
        Chart(condition, curve, line(curve), line(usual.get(condition)), labelled)
        for condition in Condition
        if (curve := measured.curves.get(condition))
    ]


def _down(rate: float) -> float:
    return _TOP - math.log10(rate) * (_FOOT - _TOP) / _DECADES


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(least, 1e-9)))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
