"""How often a stranger reaches a score, as measured for one matcher on labelled photos."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.special import ndtr, ndtri

from recovery_engine.errors import ModelError
from recovery_engine.matching.conditions import Condition

FORMAT, FORMAT_VERSION = "frweb calibration", 1
FEWEST_PROBES, FEWEST_COMPARISONS = 20, 10_000
# A rate counts as measured down to where this many strangers reached it.
_FEWEST_EVENTS = 10
_N_KNOTS = 40
# Beyond that the curve goes on as over its last hundredfold fall, but only for a thousandfold more.
_TREND_FALL, _FURTHEST_FALL = 100, 1000
# A gallery of this many shows by its own scores how alike its people are to the probe.
_FEWEST_IN_CROWD, _MOST_IN_CROWD = 100, 10_000


@dataclass(frozen=True)
class Rate:
    value: float
    """The chance that at least one of the gallery's strangers scores as high."""
    is_measured: bool
    """False where calibration saw too few strangers that high, and the curve was extended."""


@dataclass(frozen=True)
class Curve:
    """Rising scores, and the share of strangers at or above each."""

    scores: list[float]
    rates: list[float]
    n_probes: int
    n_comparisons: int

    @classmethod
    def of(cls, strangers: np.ndarray, n_probes: int) -> "Curve":
        rates = np.r_[0.999, 0.9, np.geomspace(0.5, _FEWEST_EVENTS / len(strangers), _N_KNOTS)]
        return cls(np.quantile(strangers, 1 - rates).tolist(), rates.tolist(), n_probes, len(strangers))

    @classmethod
    def if_enough(cls, strangers: np.ndarray, n_probes: int) -> "Curve | None":
        is_enough = n_probes >= FEWEST_PROBES and len(strangers) >= FEWEST_COMPARISONS
        return cls.of(strangers, n_probes) if is_enough else None

    def discounted(self, score: float, crowd: np.ndarray) -> float:
        """The score, lowered as far as a gallery's scores run higher than calibration's. It is never raised.

        Strangers of the probe's own age, sex and ancestry score higher than strangers at large.
        """
        if len(crowd) < _FEWEST_IN_CROWD:
            return score
        middle, high = np.quantile(crowd[:: max(len(crowd) // _MOST_IN_CROWD, 1)], [0.5, 0.9])
        usual_middle, usual_high = np.interp([-0.5, -0.1], np.negative(self.rates), self.scores)
        widening = max((high - middle) / max(usual_high - usual_middle, 1e-9), 1)
        return float(min(score, usual_middle + (score - middle) / widening))

    def rate(self, score: float) -> float:
        """Of one comparison. It is interpolated in normal deviates, where such curves are nearly straight."""
        deviates, highest = -ndtri(self.rates), self.scores[-1]
        if score <= highest:
            return float(ndtr(-np.interp(score, self.scores, deviates)))
        earlier = int(np.abs(np.log(np.divide(self.rates, _TREND_FALL * self.rates[-1]))).argmin())
        slope = (deviates[-1] - deviates[earlier]) / max(highest - self.scores[earlier], 1e-9)
        return max(float(ndtr(-deviates[-1] - slope * (score - highest))), self.rates[-1] / _FURTHEST_FALL)


@dataclass(frozen=True)
class Calibration:
    matcher: str
    """The `score_key` of the matcher that it was measured for."""
    curves: Mapping[Condition, Curve]
    """A condition with too few probes has none."""

    def rate(self, score: float, condition: Condition, crowd: np.ndarray) -> Rate | None:
        """In a gallery against which the probe has the scores `crowd`."""
        if (curve := self.curves.get(condition)) is None:
            return None
        score = curve.discounted(score, crowd)
        in_gallery = -np.expm1(len(crowd) * np.log1p(-curve.rate(score)))
        return Rate(float(in_gallery), score <= curve.scores[-1])

    def save(self, path: Path) -> None:
        curves = {condition.value: asdict(curve) for condition, curve in self.curves.items()}
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "matcher": self.matcher}
        path.write_text(json.dumps(head | {"curves": curves}) + "\n", encoding="utf-8")


def calibrate(
    matcher: str, scores: np.ndarray, is_stranger: np.ndarray, conditions: np.ndarray
) -> Calibration:
    """From the (probes, references) scores, and each probe's condition."""
    curves = {}
    for condition in Condition:
        rows = conditions == condition
        if curve := Curve.if_enough(scores[rows][is_stranger[rows]], int(rows.sum())):
            curves[condition] = curve
    return Calibration(matcher, curves)


def load_calibration(path: Path) -> Calibration:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT or content["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{path} was made by a later version of frweb. Upgrade to open it.")
        curves = {Condition(name): Curve(**curve) for name, curve in content["curves"].items()}
        for curve in curves.values():
            falls = np.diff(curve.rates) < 0
            if not (
                len(falls)
                and (falls & (np.diff(curve.scores) >= 0)).all()
                and 0 < curve.rates[-1] < curve.rates[0] < 1
            ):
                raise ValueError("A curve does not fall.")
        return Calibration(content["matcher"], curves)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is not a file from 'frweb calibrate', or is damaged.") from error
