"""The matchers that are built on a face network: `sface` and `default`."""

import hashlib
from dataclasses import dataclass

import numpy as np

from recovery_engine.inputs import View
from recovery_engine.matching import clarifier, reading
from recovery_engine.matching.conditions import ProbeQuality
from recovery_engine.matching.fusion import Fusion, plain_map
from recovery_engine.matching.interface import LinearProbe
from recovery_engine.matching.network import FaceNetwork
from recovery_engine.model.face_model import FaceModel
from recovery_engine.perception import crops
from recovery_engine.settings import MatcherName


@dataclass(frozen=True)
class Original:
    """The cosine of the network's templates of the two photos as they are."""

    network: FaceNetwork
    model: FaceModel
    name = MatcherName.SFACE
    caution = None

    @property
    def template_key(self) -> str:
        return f"{self.name}:{self.network.sha256[:16]}"

    @property
    def score_key(self) -> str:
        return self.template_key

    def template(self, view: View) -> np.ndarray:
        return self.network(reading.reference_crop(view, self.model))

    def probe(self, view: View) -> LinearProbe:
        sighting = reading.sight(view, self.model)
        query = self.network(sighting.window.cut(sighting.photo.image, crops.SIDE))
        return LinearProbe(query, 0, sighting.quality)


@dataclass(frozen=True)
class Fused:
    """Several views of the probe, against the reference as it is and as poor as the probe."""

    network: FaceNetwork
    model: FaceModel
    fusion: Fusion | None
    """None for a network that frweb has learnt nothing about."""
    name = MatcherName.DEFAULT
    caution = None

    @property
    def template_key(self) -> str:
        return f"{self.name}:{self.network.sha256[:16]}"

    @property
    def score_key(self) -> str:
        if self.fusion is None:
            return f"{self.template_key}:plain"
        learnt = hashlib.sha256(self.fusion.maps.tobytes() + clarifier.NETWORK.sha256.encode())
        return f"{self.template_key}:{learnt.hexdigest()[:16]}"

    def template(self, view: View) -> np.ndarray:
        return reading.reference_views(reading.reference_crop(view, self.model), self.network).ravel()

    def probe(self, view: View) -> LinearProbe:
        sighting = reading.sight(view, self.model)
        return self.probe_of(reading.probe_views(sighting, self.network), sighting.quality)

    def probe_of(self, views: np.ndarray, quality: ProbeQuality) -> LinearProbe:
        if self.fusion:
            return LinearProbe(*self.fusion.query(views, quality), quality, views[0])
        query = views.mean(0) @ plain_map(quality.condition, views.shape[1])
        return LinearProbe(query, 0, quality, views[0])
