"""The `deformation` matcher: the residual after a warp through the 3D fits, plus how natural that warp is."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recovery_engine.deformation.distance import Weighting
from recovery_engine.deformation.frontal import FittedFace
from recovery_engine.deformation.sketch import Sketch, paired
from recovery_engine.deformation.statistics import Contrast, Statistics
from recovery_engine.inputs import View
from recovery_engine.io.records import read_record
from recovery_engine.matching.conditions import ProbeQuality
from recovery_engine.matching.pairwise import Pairwise
from recovery_engine.matching.reading import fitted, key_of
from recovery_engine.model.face_model import FaceModel
from recovery_engine.settings import MatcherName

DEFORMATION_FILE = Path(__file__).with_name("shipped") / "deformation.npz"

_CAUTION = "This matcher uses no face network, and is far weaker than 'default'."
_BATCH = 256


@dataclass(frozen=True)
class Deformation:
    statistics: Statistics
    weighting: Weighting

    def read(self, view: View, model: FaceModel) -> tuple[np.ndarray, ProbeQuality]:
        sighting, fit = fitted(view, model)
        return Sketch.of(FittedFace(sighting.photo, fit, model).frontal()).as_vector(), sighting.quality

    def terms(self, probe: np.ndarray, references: np.ndarray) -> np.ndarray:
        sketch, terms = Sketch.from_vector(probe), np.empty((len(references), 2))
        for start in range(0, len(references), _BATCH):
            batch = list(map(Sketch.from_vector, references[start : start + _BATCH]))
            terms[start : start + _BATCH] = self.statistics.terms(paired(sketch, batch))
        return terms

    def scores(self, probe: np.ndarray, references: np.ndarray) -> np.ndarray:
        return self.terms(probe, references) @ self.weighting.weights


@functools.cache
def deformation() -> Deformation:
    contrasts = (read_record(DEFORMATION_FILE, name, Contrast) for name in ("residual", "warp"))
    return Deformation(Statistics(*contrasts), read_record(DEFORMATION_FILE, "weighting", Weighting))


def load_deformation(model: FaceModel) -> Pairwise:
    learnt = hashlib.sha256(DEFORMATION_FILE.read_bytes()).hexdigest()
    key = f"{MatcherName.DEFORMATION}:{model.sha256[:16]}:{key_of(learnt)}"
    return Pairwise(MatcherName.DEFORMATION, model, deformation, key, _CAUTION)
