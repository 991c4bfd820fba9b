"""How often a stranger reaches a score, as measured for one matcher on labelled photos."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import ndtr, ndtri

from recovery_engine.errors import ModelError
from recovery_engine.matching.conditions import Condition

FORMAT, FORMAT_VERSION = "frweb calibration", 1
FEWEST_PROBES, FEWEST_COMPARISONS = 20, 10_000
# A rate counts as measured down to where this many strangers reached it.
FEWEST_EVENTS = 10
_N_KNOTS = 40
# So many people show by their own scores whether they are more like the probe than calibration's were:
# on average, and then in their spread too.
_FEWEST_FOR_MIDDLE, _FEWEST_FOR_SPREAD = 5, 100


@dataclass(frozen=True)
class Rate:
    value: float
    """The chance that at least one of the gallery's strangers scores as high."""
    is_measured: bool
    """False where too few strangers scored that high. `value` is then the least rate that was measured."""


@dataclass(frozen=True)
class Curve:
    """Rising scores, and the share of strangers at or above each."""

    scores: list[float]
    rates: list[float]
    n_probes: int
    n_comparisons: int

    @classmethod
    def of(cls, strangers: np.ndarray, n_probes: int, least_rate: float = 0) -> "Curve":
        least_rate = max(least_rate, FEWEST_EVENTS / len(strangers))
        rates = np.r_[0.999, 0.9, np.geomspace(0.5, least_rate, _N_KNOTS)]
        return cls(np.quantile(strangers, 1 - rates).tolist(), rates.tolist(), n_probes, len(strangers))

    @classmethod
    def if_enough(cls, strangers: np.ndarray, n_probes: int) -> "Curve | None":
        is_enough = n_probes >= FEWEST_PROBES and len(strangers) >= FEWEST_COMPARISONS
        return cls.of(strangers, n_probes) if is_enough else None

    def scores_at(self, rates: Sequence[float]) -> np.ndarray:
        return np.interp(-ndtri(rates), -ndtri(self.rates), self.scores)

    def raised_to(self, other: "Curve") -> "Curve":
        """Nowhere below `other`. Beyond the end of that, it stays raised by as much as there."""
        rates = np.maximum(self.rates, other.rates[-1]).tolist()
        rise = np.maximum(other.scores_at(rates) - self.scores_at(rates), 0)
        return replace(self, scores=np.maximum.accumulate(self.scores + rise).tolist())

    def discounted(self, scores: np.ndarray, crowd: np.ndarray) -> np.ndarray:
        """Lowered as far as the probe's scores in `crowd`, one a person, run above this curve. Never raised.

        That allows for a likeness, or for damage, that a gallery shares and calibration never saw.
        """
        if len(crowd) <= _FEWEST_FOR_MIDDLE:
            return scores
        (middle, high), (usual_middle, usual_high) = (
            np.quantile(crowd, [0.5, 0.9]),
            self.scores_at([0.5, 0.1]),
        )
        usual_spread = max(usual_high - usual_middle, 1e-9)
        if len(crowd) < _FEWEST_FOR_SPREAD:
            # A median's standard error is about this, and so much of it may be chance.
            return scores - max(middle - usual_middle - usual_spread / np.sqrt(len(crowd)), 0)
        return np.minimum(scores, usual_middle + (scores - middle) / max((high - middle) / usual_spread, 1))

    def rate(self, score: float, n_templates: int = 1) -> Rate:
        """It is interpolated in normal deviates, where such curves are nearly straight."""
        of_one = ndtr(-np.interp(score, self.scores, -ndtri(self.rates)))
        return Rate(float(-np.expm1(n_templates * np.log1p(-of_one))), bool(score <= self.scores[-1]))


@dataclass(frozen=True)
class Calibration:
    matcher: str
    """The `score_key` of the matcher that it was measured for."""
    curves: Mapping[Condition, Curve]
    """A condition with too few probes has none, and a matcher that gives scores only has none at all."""
    tracks: Curve | None = None
    """Of probes that are many frames of a video, for which a photo's rates do not hold."""

    def tightened_by(self, site: "Calibration") -> "Calibration":
        """A site measures strangers at large, so it can show that a rate is higher, but not lower."""
        shared = (condition for condition in site.curves if condition in self.curves)
        return replace(self, curves={each: self.curves[each].raised_to(site.curves[each]) for each in shared})

    def save(self, path: Path) -> None:
        curves = {condition.value: asdict(curve) for condition, curve in self.curves.items()}
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "matcher": self.matcher}
        tracks = {"tracks": asdict(self.tracks)} if self.tracks else {}
        path.write_text(json.dumps(head | {"curves": curves} | tracks) + "\n", encoding="utf-8")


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
        tracks = Curve(**content["tracks"]) if "tracks" in content else None
        for curve in filter(None, [*curves.values(), tracks]):
            falls = np.diff(curve.rates) < 0
            if not (
                len(falls)
                and (falls & (np.diff(curve.scores) >= 0)).all()
                and 0 < curve.rates[-1] < curve.rates[0] < 1
            ):
                raise ValueError("A curve does not fall.")
        return Calibration(content["matcher"], curves, tracks)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is not a file from 'frweb calibrate', or is damaged.") from error
