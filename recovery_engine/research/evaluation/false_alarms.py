"""How often a stranger is a candidate, among people of one group and among photos that are spoilt alike."""

import contextlib
import functools
import itertools
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.inputs import View, read_source
from recovery_engine.matching.calibration import Calibration
from recovery_engine.matching.interface import Matcher, Probe
from recovery_engine.matching.matchers import calibration_for
from recovery_engine.matching.photos import Reader
from recovery_engine.matching.search import SCORES_ONLY, Decision, Gallery, search
from recovery_engine.research.evaluation.identification import read_all
from recovery_engine.research.evaluation.labels import photos_by_group
from recovery_engine.research.evaluation.report import Report, Row, interval
from recovery_engine.research.evaluation.trial import Trial
from recovery_engine.research.evaluation.unseen_damage import UNSEEN_DAMAGES
from recovery_engine.research.training.damage import DAMAGES, Damage, at_face_size, spoilt

_N_ENROLLED = 20
_STATED_RATES = (0.01, 0.001)
_STRENGTHS, _FACE_PX = (0.3, 0.7), 120


@dataclass(frozen=True)
class Stranger:
    """One photo in both roles. Either is None where it is refused."""

    probe: Probe | None
    template: np.ndarray | None


def group_rates(trial: Trial) -> Report:
    """A group's first 20 people are a gallery that the rest search, and all are compared one to one."""
    reader, calibration = _matcher_with_rates(trial)
    searches, pairs = {}, {}
    for group, paths in photos_by_group(trial).items():
        people = list(
            read_all(trial, group, paths[: trial.limit], functools.partial(reader.each, _read)).values()
        )
        searches[group] = [
            _decision(each, people[:_N_ENROLLED], calibration) for each in people[_N_ENROLLED:]
        ]
        pairs[group] = _pair_rates(people, calibration)
    searches["All"], pairs["All"] = ([*itertools.chain(*each.values())] for each in (searches, pairs))
    trial.some(pairs["All"])
    return Report(
        [{"group": name} | _counts(searches[name]) | _shares(pairs[name]) for name in pairs if pairs[name]]
    )


def damage_rates(trial: Trial) -> Report:
    """21 people of one group are spoilt alike, and each searches a gallery of the others."""
    reader, calibration = _matcher_with_rates(trial)
    groups, report, totals = (
        itertools.cycle(photos_by_group(trial).values()),
        Report(),
        defaultdict[str, list[Decision]](list),
    )
    for damage in (*UNSEEN_DAMAGES, *DAMAGES)[: trial.limit]:
        name, decisions, n_enrolled = damage.__name__.replace("_", " "), [], 0
        for strength in _STRENGTHS:
            read = functools.partial(reader.each, functools.partial(_read_spoilt, damage, strength))
            people = list(read_all(trial, name, next(groups)[: _N_ENROLLED + 1], read).values())
            n_enrolled += sum(each is not None and each.template is not None for each in people)
            decisions += [
                _decision(each, people[:n] + people[n + 1 :], calibration) for n, each in enumerate(people)
            ]
        totals[learnt := "yes" if damage in DAMAGES else "no"] += decisions
        report.rows.append({"damage": name, "learnt": learnt} | _counts(decisions) | {"enrolled": n_enrolled})
    report.rows += [
        {"damage": "All", "learnt": learnt} | _counts(own) | {"enrolled": ""}
        for learnt, own in totals.items()
    ]
    return report


def _matcher_with_rates(trial: Trial) -> tuple[Reader, Calibration]:
    reader = Reader(trial.matcher, trial.model_file)
    if not (calibration := calibration_for(reader.matcher())).curves:
        raise InputError(SCORES_ONLY)
    return reader, calibration


def _read(matcher: Matcher, view: View) -> Stranger:
    probe = template = None
    with contextlib.suppress(InputError):
        probe = matcher.probe(view)
    with contextlib.suppress(InputError):
        template = matcher.template(view)
    return Stranger(probe, template)


def _read_spoilt(damage: Damage, strength: float, matcher: Matcher, view: View) -> Stranger:
    picture, content = read_source(view.source)
    rng = np.random.default_rng(zlib.crc32(content))
    return _read(matcher, View(spoilt(at_face_size(picture.pixels, _FACE_PX)[0], damage, strength, rng)))


def _decision(
    asking: Stranger | None, enrolled: Sequence[Stranger | None], calibration: Calibration
) -> Decision:
    templates = [each.template for each in enrolled if each and each.template is not None]
    if not (asking and asking.probe and templates):
        return Decision.UNSUITABLE
    gallery = Gallery(np.array(templates), np.arange(len(templates)))
    decisions = [lead.decision for lead in search(asking.probe, gallery, calibration, len(templates))]
    return Decision.CANDIDATE if Decision.CANDIDATE in decisions else decisions[0]


def _pair_rates(people: Sequence[Stranger | None], calibration: Calibration) -> list[np.ndarray]:
    """For each probe, the rate that is stated for its comparison with each other person."""
    templates = {n: each.template for n, each in enumerate(people) if each and each.template is not None}
    rates = []
    for n, probe in enumerate(each and each.probe for each in people):
        others = [template for other, template in templates.items() if other != n]
        if probe and others and not probe.quality.why_unsuitable:
            curve = calibration.curves[probe.quality.condition]
            rates.append(
                np.array([curve.rate(score).value for score in probe.normalised_scores(np.array(others))])
            )
    return rates


def _counts(decisions: list[Decision]) -> Row:
    n_candidates = decisions.count(Decision.CANDIDATE)
    return {
        "searches": len(decisions),
        "decided": len(decisions) - decisions.count(Decision.UNSUITABLE),
        "with_candidate": n_candidates,
        "percent": f"{100 * n_candidates / max(len(decisions), 1):.1f}",
    }


def _shares(rates: list[np.ndarray]) -> Row:
    row: Row = {"comparisons": sum(map(len, rates))}
    for stated in _STATED_RATES:
        shares = [100 * np.mean(own <= stated) for own in rates]
        row[f"percent_at_{100 * stated:g}%"] = "{:.2f} ({:.2f} to {:.2f})".format(
            np.mean(shares), *interval(shares)
        )
    return row
