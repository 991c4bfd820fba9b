"""Every matcher's accuracy and time, on LFW's pairs or across the London set's expressions and poses."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from recovery_engine.errors import InputError
from recovery_engine.inputs import View
from recovery_engine.matching.baselines import BASELINES, aligned_patch, baseline
from recovery_engine.matching.deformation import deformation
from recovery_engine.matching.interface import Matcher
from recovery_engine.matching.matchers import load_matcher
from recovery_engine.matching.pairwise import PairwiseProbe
from recovery_engine.matching.reading import sight
from recovery_engine.model.face_model import FaceModel, chosen_model
from recovery_engine.pipeline.parallel import processes_for, spread
from recovery_engine.research.evaluation.report import Report, Row
from recovery_engine.research.evaluation.trial import Trial
from recovery_engine.research.evaluation.verification import NO_FACE, listed_pairs, pair_measures
from recovery_engine.settings import MatcherName

_SPLIT = MatcherName.DEFORMATION
_REFERENCE = "neutral_front.jpg"
_CHANGES = {
    "expression": "smiling_front.jpg",
    "pose": "neutral_*_3quarter.jpg",
    "both": "smiling_*_3quarter.jpg",
}

Block = tuple[Sequence[Path], Sequence[Path]]
"""Probes, and the references that each is compared with."""


@dataclass(frozen=True)
class _Entrant:
    """A matcher in steps. Those whose `read` is one function share its work."""

    read: Callable[[View, bool], Any]
    """Is told whether the photo is a probe."""
    describe: Callable[[Any], Any]
    scores: Callable[[Any, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class _Scored:
    scores: np.ndarray
    """(probes, references)"""
    photo_seconds: list[float]
    pair_seconds: list[float]


def every_matcher(trial: Trial) -> Report:
    """LFW if the folder has a pairs.txt. Times are medians, in milliseconds of one core."""
    blocks, measure = _pairs(trial) if (trial.folder / "pairs.txt").is_file() else _changes(trial)
    advance, scored, report = trial.progress("Comparing", len(blocks)), [], Report()
    for each in spread(functools.partial(_score, trial.model_file), blocks, processes_for(len(blocks))):
        scored.append(each)
        advance()
    for name in scored[0]:
        own = [each[name] for each in scored]
        photo, pair = (
            1e3 * float(np.median(trial.some([time for each in own for time in getattr(each, part)])))
            for part in ("photo_seconds", "pair_seconds")
        )
        times: Row = {"ms_a_photo": round(photo), "ms_a_pair": f"{pair:.2g}"}
        report.rows.append({"matcher": name} | measure(np.vstack([each.scores for each in own])) | times)
    return report


def _pairs(trial: Trial) -> tuple[list[Block], Callable[[np.ndarray], Row]]:
    firsts, seconds, same, folds = zip(*listed_pairs(trial.folder, trial.limit), strict=True)
    blocks: list[Block] = [([first], [second]) for first, second in zip(firsts, seconds, strict=True)]
    return blocks, lambda scores: pair_measures(scores.ravel(), np.array(same), np.array(folds))


def _changes(trial: Trial) -> tuple[list[Block], Callable[[np.ndarray], Row]]:
    """Each person's other photos against everybody's neutral front."""
    if len(references := sorted(trial.folder.glob(f"*/{_REFERENCE}"))[: trial.limit]) < 2:
        raise InputError(f"{trial.folder} holds neither a pairs.txt nor two folders with a {_REFERENCE}.")
    probes = [
        (path, person, change)
        for person, reference in enumerate(references)
        for change, pattern in _CHANGES.items()
        for path in sorted(reference.parent.glob(pattern))
    ]
    paths, people, changes = zip(*trial.some(probes), strict=True)
    is_mate = np.array(people)[:, None] == np.arange(len(references))

    def measure(scores: np.ndarray) -> Row:
        is_first, row = scores[is_mate] > np.where(is_mate, -np.inf, scores).max(1), Row()
        for change in dict.fromkeys(changes):
            own = np.array(changes) == change
            row[f"{change}_auc"] = float(roc_auc_score(is_mate[own].ravel(), scores[own].ravel()))
            row[f"{change}_first"] = round(100 * is_first[own].mean())
        return row

    return [(paths, references)], measure


def _score(model_file: Path | None, block: Block) -> dict[str, _Scored]:
    @functools.cache
    def readings(read: Callable[[View, bool], Any], is_probe: bool) -> list[tuple[Any, float]]:
        return [_timed(read, View(path), is_probe) for path in block[0 if is_probe else 1]]

    return {
        name: _compared(entrant, readings(entrant.read, True), readings(entrant.read, False))
        for name, entrant in _entrants(model_file).items()
    }


def _compared(entrant: _Entrant, *readings: list[tuple[Any, float]]) -> _Scored:
    scored = _Scored(np.full([len(own) for own in readings], NO_FACE), [], [])
    probes, references = dict[int, Any](), dict[int, Any]()
    for own, described in zip(readings, (probes, references), strict=True):
        for number, (reading, seconds) in enumerate(own):
            if reading is not None:
                described[number], more = _timed(entrant.describe, reading)
                scored.photo_seconds.append(seconds + more)
    templates = np.array(list(references.values()))
    for row, probe in probes.items() if references else ():
        scored.scores[row, list(references)], seconds = _timed(entrant.scores, probe, templates)
        scored.pair_seconds.append(seconds / len(references))
    return scored


def _timed(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    """The answer, which is None for a photo with no usable face, and its seconds."""
    start = time.process_time()
    try:
        return work(*arguments), time.process_time() - start
    except InputError:
        return None, 0.0


@functools.lru_cache(maxsize=1)
def _entrants(model_file: Path | None) -> dict[str, _Entrant]:
    model, entrants = chosen_model(model_file), {}
    patch = functools.partial(_read_patch, model)
    for name in MatcherName:
        if name in BASELINES:
            entrants[name.value] = _Entrant(patch, baseline(name).describe, baseline(name).scores)
            continue
        matcher = load_matcher(name, model)
        whole = _Entrant(
            functools.partial(_read, matcher), lambda read: read, lambda probe, rows: probe.scores(rows)
        )
        entrants[matcher.name.value] = whole
        if name == _SPLIT:
            for column, part in enumerate(("residual", "warp")):
                entrants[f"{name}, {part} alone"] = replace(whole, scores=functools.partial(_term, column))
    return entrants


def _read(matcher: Matcher, view: View, is_probe: bool) -> object:
    return matcher.probe(view) if is_probe else matcher.template(view)


def _read_patch(model: FaceModel, view: View, is_probe: bool) -> object:
    return aligned_patch(sight(view, model))


def _term(column: int, probe: PairwiseProbe, templates: np.ndarray) -> np.ndarray:
    return deformation().terms(probe.description, templates)[:, column]
