"""Another photo of the same face: under other lamps, by another camera."""

from dataclasses import replace

import cv2
import numpy as np

from recovery_engine.deformation.frontal import FittedFace
from recovery_engine.geometry.fields import blur, extend
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.raster import rasterise
from recovery_engine.inputs import View
from recovery_engine.model.topology import EYE_DISTANCE_MM
from recovery_engine.perception.detection import Detection
from recovery_engine.perception.landmarks import face_box
from recovery_engine.research.training.degradations import sensed

_SIDE, _HEAD_TO_FACE = 256, 1.8
_EYE_PX = 22, 50


def relit(face: FittedFace, rng: np.random.Generator) -> View:
    box, topology = face_box(face.photo.annotation.points), face.model.topology
    window = replace(box, size=box.size * _HEAD_TO_FACE, roll=box.roll + rng.normal(0, 6))
    surface = face.model.shape.surface.points(face.fit.identity, face.fit.views[0].expression)
    projected = face.camera.project(surface)
    projected[:, :2] = window.from_photo(projected[:, :2]) * _SIDE - 0.5
    raster = rasterise(projected, topology.triangles, _SIDE, _SIDE)
    light = _light(vertex_normals(surface, topology.triangles) @ face.camera.rotation.T, rng)
    shading = blur(extend(raster.interpolate(light[:, None]), raster.covered), 1.5)
    picture = window.cut(face.photo.image, _SIDE, cv2.BORDER_REPLICATE) / np.float32(255)
    picture = 255 * (picture * shading / np.median(shading[raster.covered])) ** np.exp(rng.normal(0, 0.2))
    side = min(round(window.size / face.camera.scale / EYE_DISTANCE_MM * rng.uniform(*_EYE_PX)), _SIDE)
    photo = sensed(blur(picture.astype(np.float32), rng.uniform(0.3, 1.3)), side, rng)
    x, y = rng.normal(side / 2, 0.02 * side, 2).tolist()
    return View(
        photo,
        Detection(x, y, side / _HEAD_TO_FACE, box.roll - window.roll),
        np.zeros((side, side), bool),
    )


def _light(normals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One lamp, more often above than below, with its highlight, and light from all around."""
    lamp = rng.normal((0, 0.4, 0.8), (0.8, 0.5, 0.2))
    halfway = lamp / np.linalg.norm(lamp) + [0, 0, 1]
    direct, gloss = (np.maximum(normals @ each / np.linalg.norm(each), 0) for each in (lamp, halfway))
    return rng.uniform(0.25, 1.2) + direct + rng.uniform(0, 0.5) * gloss ** rng.uniform(10, 50)
