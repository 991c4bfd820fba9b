"""Where the skull, ears and neck fall in a photo, and how well each part is seen."""

from dataclasses import dataclass

import numpy as np

from recovery_engine.fitting.state import ViewFit, to_pixels
from recovery_engine.geometry.fields import ramp
from recovery_engine.model.head import keypoint_set
from recovery_engine.model.shape import ShapeModel
from recovery_engine.perception.keypoints import Keypoints

# Hair stands off the skull and the neck turns, so these edges are less sure than the face's.
EDGE_MM = (2.0, 7.0)
_GRAZING = (78.0, 58.0)
_EAR_VISIBILITY, _EAR_SIGMA_MM = (0.35, 0.6), (6.5, 4.5)
# An ear may stretch and lean as if each of so many points held it still.
_EAR_STIFFNESS = 3.0
_RIM_REACH_MM = 30.0


@dataclass(frozen=True)
class HeadSight:
    pixels: np.ndarray
    """(n, 2) of the head model's vertices."""
    seen: np.ndarray
    squareness: np.ndarray
    glimpsed: np.ndarray
    """How far a pixel tells the colour of a vertex, if not its detail."""


def head_offsets(
    identity: np.ndarray, view: ViewFit, keypoints: Keypoints, at_rim: np.ndarray, model: ShapeModel
) -> np.ndarray:
    """(n, 2) pixels that lay each ear on its keypoints, and move the rim as the face's moved, by `at_rim`."""
    head, camera = model.head, view.camera
    fitted = to_pixels(head.keypoints.points(identity, view.expression), camera)
    pixels = to_pixels(head.surface.points(identity, view.expression), camera)
    near_rim = ramp(head.to_rim, _RIM_REACH_MM, 0)[:, None]
    offsets = near_rim * head.from_rim(at_rim)
    for own, zone, found in zip(keypoint_set().ears, head.ears.T, _ears_found(keypoints), strict=True):
        centre, spread = fitted[own].mean(0), 20 * camera.scale
        design = np.column_stack([np.ones(len(own)), (fitted[own] - centre) / spread])
        ridge = np.diag([1e-3, _EAR_STIFFNESS, _EAR_STIFFNESS])
        affine = np.linalg.solve(design.T @ design + ridge, design.T @ (keypoints.points[own] - fitted[own]))
        share = (found * zone * ramp(head.to_rim, 0, 10))[:, None]
        offsets += share * (affine[0] + (pixels - centre) / spread @ affine[1:] - offsets)
    return offsets


def trust(room: np.ndarray, incidence: np.ndarray, keypoints: Keypoints, model: ShapeModel) -> np.ndarray:
    """(n,) for vertices with so many millimetres to an edge. 0 around an ear whose points were not found."""
    # The folds of an ear face every way, and are drawn as the photo has them.
    square = np.maximum(ramp(incidence, *_GRAZING), model.head.on_ear)
    return ramp(room, *EDGE_MM) * square * (1 - model.head.ears @ (1 - _ears_found(keypoints)))


def _ears_found(keypoints: Keypoints) -> np.ndarray:
    ears = keypoint_set().ears
    sigma = np.median(keypoints.sigma[ears], axis=1) / keypoints.camera.scale
    return ramp(keypoints.visibility[ears].mean(1), *_EAR_VISIBILITY) * ramp(sigma, *_EAR_SIGMA_MM)
