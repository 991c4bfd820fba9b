"""How verification decays as the probe is made worse, for the original and for its recovery."""

import contextlib
from collections import defaultdict

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.matching import reading
from recovery_engine.matching.coefficients import Coefficients, load_coefficients
from recovery_engine.matching.matchers import load_matcher
from recovery_engine.matching.neural import Fused
from recovery_engine.matching.photos import Reader, people_in
from recovery_engine.perception import crops
from recovery_engine.perception.face_network import required_network
from recovery_engine.pipeline.result import Result
from recovery_engine.pipeline.stages import recover_photos
from recovery_engine.rendering.views import portrait_camera
from recovery_engine.research.evaluation.curves import hit_rates
from recovery_engine.research.evaluation.identification import read_all
from recovery_engine.research.evaluation.report import Plot, Report
from recovery_engine.research.evaluation.sweeps import SWEEPS
from recovery_engine.research.evaluation.trial import Trial
from recovery_engine.settings import MatcherName

_N_PROBES, _N_STRANGERS, _FALSE_ACCEPTS, _RENDER_SIDE = 50, 250, 0.001, 160
_COLUMNS = "sface_before", "sface_after", "default", "coefficients"


def verification_sweeps(trial: Trial) -> Report:
    """True accepts at 0.1% false accepts, of the probes in `clean` against the people in `gallery`."""
    required_network()
    fused = load_matcher(MatcherName.DEFAULT, trial.model)
    assert isinstance(fused, Fused)
    thesis = load_coefficients(MatcherName.COEFFICIENTS, trial.model)
    probes = dict(list(people_in(trial.folder / "clean").items())[: trial.limit or _N_PROBES])
    names, templates = _references(trial, set(probes.values()))
    steps = [("untouched", 0), *((name, amount) for name, (_, each) in SWEEPS.items() for amount in each)]
    mates, strangers, rng = defaultdict(list), defaultdict(list), np.random.default_rng(0)
    for path in trial.each("probes to degrade", list(probes)):
        if not (clean := trial.recover(path, find_occlusion=False)):
            continue
        is_mate = names == probes[path]
        for name, amount in steps:
            scores = np.full((len(_COLUMNS), len(names)), -np.inf)  # a failed recovery is a miss
            with contextlib.suppress(InputError):
                photo = SWEEPS[name][0](clean, amount, rng) if amount else None
                result = recover_photos([photo], trial.settings, trial.model) if photo else clean
                scores = _scores(result, fused, thesis, *templates)
            mates[name, amount].append(scores[:, is_mate].max(1, initial=-np.inf))
            strangers[name, amount].append(scores[:, ~is_mate])
    report = Report(plot=Plot("amount", _COLUMNS, "sweep"))
    for name, amount in trial.some(list(mates)):
        pairs = zip(
            _COLUMNS, np.transpose(mates[name, amount]), np.hstack(strangers[name, amount]), strict=True
        )
        rates = {
            column: 100 * float(hit_rates(hits, others, _FALSE_ACCEPTS)) for column, hits, others in pairs
        }
        report.rows.append({"sweep": name, "amount": amount, **rates})
    return report


def _references(trial: Trial, wanted: set[str]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The names, and the templates of `default` and of `coefficients`."""
    people = people_in(trial.folder / "gallery")
    paths = sorted(people, key=lambda path: people[path] not in wanted)[: len(wanted) + _N_STRANGERS]
    read = [
        read_all(trial, "references", paths, Reader(name, trial.model_file).templates)
        for name in (MatcherName.DEFAULT, MatcherName.COEFFICIENTS)
    ]
    paths = [path for path in paths if all(each[path] is not None for each in read)]
    names = np.array([people[path] for path in trial.some(paths)])
    return names, [np.array([each[path] for path in paths]) for each in read]


def _scores(
    result: Result, fused: Fused, thesis: Coefficients, templates: np.ndarray, coefficients: np.ndarray
) -> np.ndarray:
    sighting, network = reading.sighting_of(result.photos[0], result.model), fused.network
    probe = fused.probe_of(fused.read(sighting), sighting.quality)
    landmarks = result.recovery.vertices[result.model.topology.landmark_vertices]
    points = crops.five_points(portrait_camera(_RENDER_SIDE, whole_head=True).project(landmarks)[:, :2])
    frontal = crops.aligned_window(points).cut(result.render(side=_RENDER_SIDE), crops.SIDE)
    return np.array(
        [
            probe.original_scores(templates),
            templates[:, : network.dimension] @ network(frontal),
            probe.scores(templates),
            coefficients @ thesis.metric(result.recovery.coefficients),
        ]
    )
