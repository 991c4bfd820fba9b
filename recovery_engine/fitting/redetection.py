"""Better landmarks for a partly hidden face."""

from dataclasses import replace

import numpy as np

from recovery_engine.fitting.optimiser import fit
from recovery_engine.geometry.raster import rasterise
from recovery_engine.model import colour
from recovery_engine.model.face_model import FaceModel
from recovery_engine.perception.annotation import Annotation, visible_points
from recovery_engine.perception.landmarks import face_box, find_landmarks

_SIDE, _MARGIN = 320, 2.0


def redetect_landmarks(concealed: np.ndarray, annotation: Annotation, model: FaceModel) -> Annotation:
    """Show the network the mean face, not grey. That cuts the visible points' error by about a quarter."""
    if annotation.mask is None or annotation.given.any() or annotation.from_keypoints:
        return annotation
    shape, topology = model.shape, model.topology
    fitted = fit([annotation], shape)
    projected = fitted.views[0].camera.project(
        shape.surface.points(fitted.identity, fitted.views[0].expression)
    )
    box = face_box(projected[topology.landmark_vertices, :2], topology.landmark_set)
    window = replace(box, size=box.size * _MARGIN)
    projected[:, :2] = window.from_photo(projected[:, :2]) * _SIDE - 0.5
    raster = rasterise(projected, topology.triangles, _SIDE, _SIDE)
    face = raster.interpolate(colour.to_rgb(colour.unpack(model.texture.mean, topology)))
    crop, hidden = (
        window.cut(concealed, _SIDE),
        window.cut(annotation.mask.view(np.uint8) * np.uint8(255), _SIDE) > 64,
    )
    if not (shown := raster.covered & ~hidden).any():
        return annotation
    face *= np.median(crop[shown], axis=0) / np.median(face[shown], axis=0)
    crop[hidden & raster.covered] = face[hidden & raster.covered].clip(0, 255)
    points, confidence = find_landmarks(
        crop, face_box(projected[topology.landmark_vertices, :2], topology.landmark_set)
    )
    points = window.to_photo((points + 0.5) / _SIDE)
    visible = visible_points(points, concealed.shape, annotation.mask)
    if confidence < 0.5 or visible.sum() < annotation.visible.sum() / 2:
        return annotation
    return replace(annotation, points=points, visible=visible, confidence=confidence)
