"""Draws the model's landmarks towards the annotated ones."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from recovery_engine.fitting.state import Linearised, ViewFit, expected_points, jacobian
from recovery_engine.model.shape import ShapeModel
from recovery_engine.perception.annotation import Annotation

# Neighbouring landmarks err together, so each is trusted less than its own spread would say.
_ERROR_CORRELATION = 2.5
_OUTLIER_SIGMAS = 4.0
# The network judges each point by the whole face, so the more is hidden, the worse are those that are not.
_HIDDEN_PENALTY = 3.0


@dataclass(frozen=True)
class LandmarkTerm:
    annotation: Annotation
    model: ShapeModel

    def __call__(self, identity: np.ndarray, view: ViewFit) -> Linearised:
        error = self.offsets(identity, view) / view.camera.scale
        robust = view.weight / (1 + view.weight * (error**2).sum(1) / _OUTLIER_SIGMAS**2)
        root = np.sqrt(robust)[:, None] / (
            _ERROR_CORRELATION * (1 + _HIDDEN_PENALTY * np.mean(~self.annotation.visible))
        )
        moves = jacobian(identity, view, self.model.landmarks, partial(expected_points, model=self.model))
        return Linearised((error * root).ravel(), (moves * root).reshape(len(moves), -1))

    def offsets(self, identity: np.ndarray, view: ViewFit) -> np.ndarray:
        model = self.model
        expected = expected_points(model.landmarks.points(identity, view.expression), view.camera, model)
        annotated = self.annotation.points[model.topology.landmark_set.source]
        return np.where(view.weight[:, None] > 0, annotated - expected, 0)
