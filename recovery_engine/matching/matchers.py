"""The matchers. Each gives a reference a template and a probe a query, and a score is their product."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from recovery_engine.errors import ModelError
from recovery_engine.inputs import View
from recovery_engine.matching import crops, reading
from recovery_engine.matching.calibration import Calibration, load_calibration
from recovery_engine.matching.conditions import ProbeQuality
from recovery_engine.matching.fusion import Fusion, plain_map
from recovery_engine.matching.network import FaceNetwork, required_network
from recovery_engine.model.face_model import FaceModel
from recovery_engine.settings import MatcherName

SHIPPED = Path(__file__).with_name("shipped")
FUSION_FILE = "fusion.npz"


@dataclass(frozen=True)
class Probe:
    query: np.ndarray
    offset: float
    quality: ProbeQuality

    def scores(self, templates: np.ndarray) -> np.ndarray:
        """Against (n, d) templates. Higher is more alike."""
        return templates @ self.query + np.float32(self.offset)


class Matcher(Protocol):
    @property
    def score_key(self) -> str:
        """Names all that a score depends on. A calibration holds for one key."""

    def template(self, view: View) -> np.ndarray: ...

    def probe(self, view: View) -> Probe: ...


@dataclass(frozen=True)
class Original:
    """The cosine of the network's templates of the two photos as they are."""

    network: FaceNetwork
    model: FaceModel

    @property
    def score_key(self) -> str:
        return f"{MatcherName.SFACE}:{self.network.sha256[:16]}"

    def template(self, view: View) -> np.ndarray:
        return self.network(reading.reference_crop(view, self.model))

    def probe(self, view: View) -> Probe:
        sighting = reading.sight(view, self.model)
        return Probe(self.network(sighting.window.cut(sighting.photo.image, crops.SIDE)), 0, sighting.quality)


@dataclass(frozen=True)
class Fused:
    """Several views of the probe, against the reference as it is and as poor as the probe."""

    network: FaceNetwork
    model: FaceModel
    fusion: Fusion | None
    """None for a network that frweb has learnt nothing about."""

    @property
    def score_key(self) -> str:
        learnt = hashlib.sha256(self.fusion.maps.tobytes()).hexdigest()[:16] if self.fusion else "plain"
        return f"{MatcherName.DEFAULT}:{self.network.sha256[:16]}:{learnt}"

    def template(self, view: View) -> np.ndarray:
        return reading.reference_views(reading.reference_crop(view, self.model), self.network).ravel()

    def probe(self, view: View) -> Probe:
        sighting = reading.sight(view, self.model)
        return self.probe_of(reading.probe_views(sighting, self.network), sighting.quality)

    def probe_of(self, views: np.ndarray, quality: ProbeQuality) -> Probe:
        if self.fusion:
            return Probe(*self.fusion.query(views, quality), quality)
        return Probe(views.mean(0) @ plain_map(quality.condition, views.shape[1]), 0, quality)


def load_matcher(name: MatcherName, model: FaceModel) -> Matcher:
    network = required_network()
    if name == MatcherName.SFACE:
        return Original(network, model)
    return Fused(network, model, read_fusion(SHIPPED / FUSION_FILE) if network.is_sface else None)


def read_fusion(path: Path) -> Fusion:
    with np.load(path) as file:
        return Fusion(**{name: file[name].astype(np.float32) for name in file})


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
