"""The thesis's matchers: the cosine of two recoveries' coefficients, in a metric learnt with the model."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from recovery_engine.errors import InputError, ModelError
from recovery_engine.inputs import View
from recovery_engine.matching import reading
from recovery_engine.matching.conditions import ProbeQuality
from recovery_engine.matching.interface import LinearProbe
from recovery_engine.model.face_model import DEFAULT_MODEL_FILE, FaceModel
from recovery_engine.representation.observation import Observation, observe, without_light
from recovery_engine.representation.recovery import solve
from recovery_engine.settings import MatcherName, Solver

FORMAT_VERSION = 1
BUILT_IN_METRICS = Path(__file__).with_name("shipped") / "metrics.npz"
SOLVERS = {
    MatcherName.COEFFICIENTS: Solver.L2,
    MatcherName.COEFFICIENTS_L1: Solver.L1,
    MatcherName.CFA: Solver.L2,
    MatcherName.LMNN: Solver.L2,
}


@dataclass(frozen=True)
class Metric:
    mean: np.ndarray
    matrix: np.ndarray

    def __call__(self, coefficients: np.ndarray) -> np.ndarray:
        """(..., k) coefficients as unit vectors."""
        mapped = (coefficients - self.mean) @ self.matrix
        return mapped / np.linalg.norm(mapped, axis=-1, keepdims=True).clip(1e-12)


@dataclass(frozen=True)
class Coefficients:
    name: MatcherName
    model: FaceModel
    metric: Metric
    caution: str | None = None

    @property
    def template_key(self) -> str:
        learnt = hashlib.sha256(self.metric.matrix.tobytes()).hexdigest()
        return f"{self.name}:{self.model.sha256[:16]}:{reading.key_of(learnt)}"

    @property
    def score_key(self) -> str:
        return self.template_key

    def template(self, view: View) -> np.ndarray:
        probe = self.probe(view)
        if why := probe.quality.why_unsuitable:
            raise InputError(why)
        return probe.query

    def probe(self, view: View) -> LinearProbe:
        seen, quality = observed(view, self.model)
        return LinearProbe(
            self.metric(solve([seen], self.model, SOLVERS[self.name]).coefficients), 0, quality
        )


def observed(view: View, model: FaceModel) -> tuple[Observation, ProbeQuality]:
    """As in a recovery that is not refined against the pixels."""
    sighting, fit = reading.fitted(view, model)
    image = sighting.photo.concealed
    seen = observe(image, sighting.photo.annotation, fit, model.shape)
    return without_light(seen, image, model), sighting.quality


def metrics_file(model_file: Path) -> Path:
    is_built_in = model_file.resolve() == DEFAULT_MODEL_FILE.resolve()
    return BUILT_IN_METRICS if is_built_in else model_file.with_suffix(".metrics.npz")


def save_metrics(path: Path, model: FaceModel, metrics: Mapping[MatcherName, Metric]) -> None:
    arrays = {
        f"{name}_{part}": values.astype(np.float16)
        for name, metric in metrics.items()
        for part, values in vars(metric).items()
    }
    np.savez_compressed(path, allow_pickle=False, format_version=FORMAT_VERSION, model=model.sha256, **arrays)


def load_coefficients(name: MatcherName, model: FaceModel) -> Coefficients:
    advice = "Run 'frweb models train-metrics' for this model."
    if model.file is None or not (path := metrics_file(model.file)).is_file():
        raise ModelError(f"The matcher '{name}' needs a .metrics.npz file beside the face model. {advice}")
    try:
        with np.load(path) as file:
            if file["format_version"] > FORMAT_VERSION:
                raise ModelError(f"{path} was made by a later version of frweb. Upgrade to open it.")
            if file["model"] != model.sha256:
                raise ModelError(f"{path} was learnt for another face model. {advice}")
            metric = Metric(*(file[f"{name}_{part}"].astype(np.float32) for part in ("mean", "matrix")))
    except (BadZipFile, OSError, EOFError, LookupError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged. {advice}") from error
    return Coefficients(name, model, metric)
