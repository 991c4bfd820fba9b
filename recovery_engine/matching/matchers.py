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
from recovery_engine.matching.fusion import read_fusion
from recovery_engine.matching.interface import Matcher
from recovery_engine.matching.network import HOW_TO_GET_SFACE, face_network, required_network
from recovery_engine.matching.neural import Fused, Original
from recovery_engine.model.face_model import FaceModel
from recovery_engine.settings import MatcherName

SHIPPED = Path(__file__).with_name("shipped")
FUSION_FILE = "fusion.npz"
_WITHOUT_SFACE = f"SFace is missing, so the much weaker matcher 'coefficients' was used. {HOW_TO_GET_SFACE}"


def _default(model: FaceModel) -> Matcher:
    if (network := face_network()) is None:
        return replace(load_coefficients(MatcherName.COEFFICIENTS, model), caution=_WITHOUT_SFACE)
    return Fused(network, model, read_fusion(SHIPPED / FUSION_FILE) if network.is_sface else None)


_LOADERS: dict[MatcherName, Callable[[FaceModel], Matcher]] = {
    MatcherName.DEFAULT: _default,
    MatcherName.SFACE: lambda model: Original(required_network(), model),
    **{name: partial(load_coefficients, name) for name in SOLVERS},
    MatcherName.DEFORMATION: load_deformation,
    **{name: partial(load_baseline, name) for name in BASELINES},
}


def load_matcher(name: MatcherName, model: FaceModel) -> Matcher:
    return _LOADERS[name](model)


def calibration_for(matcher: Matcher, own: Path | None = None) -> Calibration | None:
    """The site's `own`, which must be of this very matcher, or the shipped one if there is one."""
    if own is None:
        shipped = map(load_calibration, SHIPPED.glob("*.json"))
        return next((each for each in shipped if each.matcher == matcher.score_key), None)
    if (calibration := load_calibration(own)).matcher != matcher.score_key:
        raise ModelError(
            f"{own} was measured for another matcher or network ({calibration.matcher}, "
            f"not {matcher.score_key}). Run 'frweb calibrate' again."
        )
    return calibration
