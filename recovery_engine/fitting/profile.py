"""The profile line as a photo shows it, where that differs from the nearest one that the model can make."""

import cv2
import numpy as np

from recovery_engine.fitting.state import Profile, ViewFit, to_pixels
from recovery_engine.fitting.terms.outline import OutlineTerm
from recovery_engine.geometry.fields import ramp
from recovery_engine.model.shape import ShapeModel
from recovery_engine.perception.annotation import Annotation

# Short of this yaw, the outline runs over the far cheek and not down the middle of the face.
_IN_PROFILE = (62.0, 75.0)
# Cells across and down the chart over which a measured point speaks for its neighbours.
_REACH = (9.0, 1.5)
# What lies further than this from the fitted face is hair, a hand or the segmenter's mistake.
_FARTHEST_MM = (4.5, 2.5)
_ENOUGH = 0.004


def trace_profile(
    identity: np.ndarray, view: ViewFit, annotation: Annotation, model: ShapeModel
) -> Profile | None:
    outline = next((term for term in view.terms if isinstance(term, OutlineTerm)), None)
    share = ramp(abs(view.camera.yaw), *_IN_PROFILE)
    if outline is None or not (share and annotation.from_keypoints):
        return None
    topology, pixels = (
        model.topology,
        to_pixels(outline.vertices.points(identity, view.expression), view.camera),
    )
    gap = ((outline.targets - pixels) * outline.normals).sum(1)
    weight = outline.weight * ramp(np.abs(gap) / view.camera.scale, *_FARTHEST_MM)
    splats = np.zeros((topology.side, topology.side, 3), np.float32)
    columns, rows = topology.chart[outline.numbers].round().astype(int).T
    splats[rows, columns] = np.c_[outline.normals * gap[:, None], np.ones(len(gap))] * weight[:, None]
    spread = topology.from_picture(cv2.GaussianBlur(splats, (0, 0), sigmaX=_REACH[0], sigmaY=_REACH[1]))
    measured = share * ramp(spread[:, 2], 0, _ENOUGH)
    return Profile(measured[:, None] * spread[:, :2] / (spread[:, 2:] + 1e-9), measured)
