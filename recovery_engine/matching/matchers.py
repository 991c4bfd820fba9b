"""The matchers by name, and the error rates that go with each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from recovery_engine.errors import ModelError
from recovery_engine.matching.baselines import BASELINES, load_baseline
from recovery_engine.matching.calibration import Calibration, load_calibration
from recovery_engine.matching.coefficients import SOLVERS, load_coefficients
from recovery_engine.matching.deformation import load_deformation
from recovery_engine.matching.interface import Matcher
from recovery_engine.matching.neural import LEARNT_FILE, Fused, Learnt, Original
from recovery_engine.matching.search import SCORES_ONLY
from recovery_engine.matching.tracks import track_key
from recovery_engine.model.face_model import FaceModel, default_model
from recovery_engine.perception.face_network import (
    HOW_TO_GET_SFACE,
    FaceNetwork,
    face_network,
    required_network,
)
from recovery_engine.settings import MatcherName

SHIPPED = Path(__file__).with_name("shipped")
CALIBRATION_FILE, TRACKS_FILE = "default.json", "tracks.json"
_WITHOUT_SFACE = f"SFace is missing, so the much weaker matcher 'coefficients' was used. {HOW_TO_GET_SFACE}"


def learnt_folder(network: FaceNetwork) -> Path:
    """Where what was learnt about a network is kept: beside it, if it is a site's own."""
    return SHIPPED if network.is_sface else network.path.with_suffix(".matcher")


def _default(model: FaceModel) -> Matcher:
    if (network := face_network()) is None:
        return replace(load_coefficients(MatcherName.COEFFICIENTS, model), caution=_WITHOUT_SFACE)
    folder = learnt_folder(network)
    # The model only helps to align a hidden face, and the error rates are for the built-in one.
    return Fused(network, default_model(), Learnt.read(folder) if (folder / LEARNT_FILE).is_file() else None)


_LOADERS: dict[MatcherName, Callable[[FaceModel], Matcher]] = {
    MatcherName.DEFAULT: _default,
    MatcherName.SFACE: lambda model: Original(required_network(), model),
    **{name: partial(load_coefficients, name) for name in SOLVERS},
    MatcherName.DEFORMATION: load_deformation,
    **{name: partial(load_baseline, name) for name in BASELINES},
}


def load_matcher(name: MatcherName, model: FaceModel) -> Matcher:
    return _LOADERS[name](model)


def calibration_for(matcher: Matcher, own: Path | None = None) -> Calibration:
    """With no curves if the matcher gives scores only. A site's `own` must be of this very matcher."""
    learnt = Calibration(matcher.score_key, {})
    if isinstance(matcher, Fused) and matcher.learnt:
        learnt = load_calibration(file := learnt_folder(matcher.network) / CALIBRATION_FILE)
        _check_key(learnt, file, matcher, "frweb models train-matchers")
        if (file := file.with_name(TRACKS_FILE)).is_file():
            of_tracks = load_calibration(file)
            learnt = (
                replace(learnt, tracks=of_tracks.tracks)
                if of_tracks.matcher == track_key(matcher)
                else learnt
            )
    if own is None:
        return learnt
    if not learnt.curves:
        raise ModelError(f"{SCORES_ONLY} Leave out --calibration.")
    _check_key(site := load_calibration(own), own, matcher, "frweb calibrate")
    return learnt.tightened_by(site)


def _check_key(calibration: Calibration, file: Path, matcher: Matcher, command: str) -> None:
    if calibration.matcher != matcher.score_key:
        raise ModelError(
            f"{file} was measured for another matcher or network ({calibration.matcher}, "
            f"not {matcher.score_key}). Run '{command}' again."
        )
