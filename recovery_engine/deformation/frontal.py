"""Brings a face into one frame with all others, by way of its 3D fit: the mean face, seen from the front."""

import functools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recovery_engine.fitting.sight import look
from recovery_engine.fitting.state import Fit
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, extend, ramp
from recovery_engine.geometry.raster import Raster, rasterise
from recovery_engine.inputs import Photo
from recovery_engine.model.components import Component
from recovery_engine.model.face_model import FaceModel
from recovery_engine.perception.annotation import clearance
from recovery_engine.representation.observation import photo_at

SIDE = 96
FRAME_MM = 168.0
PIXEL_MM = FRAME_MM / SIDE

# Where a pixel starts to count, and counts fully: beside the nose by the yaw, by its distance from a
# hidden area, and by that from the mesh's border, where hair and ears begin.
_NOSE_YAW, _ROOM_MM, _BORDER_CELLS = (28.0, 14.0), (0.5, 3.0), (2.0, 10.0)


@dataclass(frozen=True)
class Frontal:
    rgb: np.ndarray
    """(side, side, 3) the photo's own pixels."""
    weight: np.ndarray
    """(side, side) 0 where the face is hidden, turned away or absent."""
    shape: np.ndarray
    """(side, side, 2) millimetres right and down from the mean face's point to this face's, without pose."""


@dataclass(frozen=True, eq=False)
class FittedFace:
    photo: Photo
    fit: Fit
    model: FaceModel

    @property
    def camera(self) -> Camera:
        return self.fit.views[0].camera

    def frontal(self, side: int = SIDE, own_shape: bool = False) -> Frontal:
        """Stretched to the mean face's shape, unless it is to keep its `own_shape`."""
        projected, seen = self._sight
        model, points = self.model, self.camera.unproject(projected)
        raster = _from_front(points, model, side) if own_shape else mean_raster(model, side)
        offsets = (points - model.shape.surface.mean)[:, :2] * [1, -1]
        layers = raster.interpolate(np.c_[projected[:, :2], offsets, seen])
        places = extend(layers[..., :4], raster.covered)
        rgb = photo_at(self.photo.concealed, places[..., :2].copy(), side / FRAME_MM / self.camera.scale)
        weight = np.minimum(layers[..., 4], blur(layers[..., 4], side / SIDE)).clip(0, 1)
        return Frontal(rgb, weight, places[..., 2:])

    @cached_property
    def _sight(self) -> tuple[np.ndarray, np.ndarray]:
        """Each vertex's place in the photo, and how well it is seen there."""
        photo, shape = self.photo, self.model.shape
        sight = look(self.fit.identity, self.fit.views[0], photo.annotation, photo.image.shape, shape)
        # A texture leaves out the wings of the nose for their depth edges, but they tell faces apart.
        scale, pixels = self.camera.scale, sight.projected[:, :2]
        room = (clearance(pixels, photo.image.shape, photo.annotation.mask, FRAME_MM * scale) - 0.5) / scale
        around = ramp(shape.topology.blur(shape.topology.components == Component.NOSE, 4.0), 0.02, 0.1)
        nose = around * ramp(abs(self.camera.yaw), *_NOSE_YAW) * ramp(room, *_ROOM_MM)
        return sight.projected, np.maximum(sight.seen, nose) * ramp(shape.topology.to_border, *_BORDER_CELLS)


@functools.lru_cache(maxsize=4)
def mean_raster(model: FaceModel, side: int = SIDE) -> Raster:
    return _from_front(model.shape.surface.mean, model, side)


def _from_front(points: np.ndarray, model: FaceModel, side: int) -> Raster:
    camera = Camera(scale=side / FRAME_MM, x=(side - 1) / 2, y=(side - 1) / 2)
    return rasterise(camera.project(points), model.topology.triangles, side, side)
