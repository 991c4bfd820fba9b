"""A fit's check of itself: is it good, and if it is doubtful, what should the analyst correct?"""

from dataclasses import dataclass

import numpy as np

from recovery_engine.fitting.state import Fit
from recovery_engine.fitting.terms.keypoints import KeypointTerm
from recovery_engine.model.face_model import FaceModel
from recovery_engine.perception.annotation import Annotation
from recovery_engine.representation.observation import Observation

# docs/method/head.md says how these were chosen.
_LARGEST_SIGMA_MM, _LARGEST_RESIDUAL = 4.0, 1.5
_LEAST_LIKENESS, _LIKENESS_ALONE = 0.05, 0.5
_MOST_DEGREES_OFF = 30.0
# In cells of the chart: the sizes between which a face's features stand out from its light and its pores.
_FEATURES = (2.0, 8.0)

_PLACE = "Open the annotator, and place the nose tip, the chin and the corners of an eye and of the mouth."
_WRONG_YAW = (
    "The yaw was fixed at {:+.0f}°, but the photo shows about {:+.0f}°. Recover it with the yaw free."
)
_UNSURE = f"The landmarks are uncertain, so features may be out of place. {_PLACE}"
_MISPLACED = "The placed landmarks and the photo disagree. Check that each is on the right feature and side."
_MISFIT = f"The head does not match the photo. {_PLACE} Mark anything that covers the face."


@dataclass(frozen=True)
class Measures:
    sigma_mm: float | None
    """Of the keypoints. None where they show no face."""
    residual: float
    likeness: float
    """The correlation of the photo with the mean face, drawn where the fit puts it."""


def measure(annotation: Annotation, fit: Fit, index: int, view: Observation, model: FaceModel) -> Measures:
    found, topology = annotation.keypoints, model.topology
    luma = topology.extend(view.colour[:, :1], view.sight.seen)[:, 0]
    pair = np.column_stack([luma, model.texture.mean[: topology.n_vertices]])
    features = np.subtract(*(topology.blur(pair, sigma) for sigma in _FEATURES))
    moments = features.T @ (features * view.sight.seen[:, None])
    likeness = float(moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1] + 1e-12))
    if found is None or not found.show_a_face:
        return Measures(None, 0, likeness)
    residual = KeypointTerm(found, model.shape.head.keypoints).residual(fit.identity, fit.views[index])
    return Measures(found.sigma_mm, residual, likeness)


def doubt_about(annotation: Annotation, measures: Measures) -> str | None:
    """None for a good fit."""
    found, fixed = annotation.keypoints, annotation.pose.yaw
    is_found = found is not None and measures.sigma_mm is not None
    if found and is_found and fixed is not None and abs(fixed - found.camera.yaw) > _MOST_DEGREES_OFF:
        return _WRONG_YAW.format(fixed, found.camera.yaw)
    is_unsure = annotation.from_keypoints and (measures.sigma_mm or np.inf) > _LARGEST_SIGMA_MM
    if annotation.is_uncertain or (is_unsure and not annotation.is_mostly_placed):
        return _UNSURE
    # Where only one network sees a face, the photo itself has to bear it out.
    least = _LEAST_LIKENESS if is_found or found is None else _LIKENESS_ALONE
    if measures.residual > _LARGEST_RESIDUAL or measures.likeness < least:
        return _MISPLACED if annotation.given.any() else _MISFIT
    return None
