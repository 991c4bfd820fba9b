"""Pictures of a textured mesh from any pose."""

import cv2
import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import resize, sample
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.raster import rasterise

BACKGROUND = 96
_INSIDE, _INSIDE_DEGREES = 52, 105
_FACE_FRAME_MM, _HEAD_FRAME_MM = 230.0, 330.0
_OVERSAMPLING = 2


def portrait_camera(
    side: int, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0, whole_head: bool = False
) -> Camera:
    """Frames a face in a square picture, from a portrait's distance of 1.5 m."""
    scale = side / (_HEAD_FRAME_MM if whole_head else _FACE_FRAME_MM)
    return Camera(yaw, pitch, roll, scale, (side - 1) / 2, (side - 1) / 2, 1 / 1500)


class Portrait:
    """A mesh as one camera sees it, ready to be painted with any atlas."""

    def __init__(
        self, vertices: np.ndarray, triangles: np.ndarray, uv: np.ndarray, camera: Camera, side: int
    ) -> None:
        projected = camera.project(vertices)
        projected[:, :2] = (projected[:, :2] + 0.5) * _OVERSAMPLING - 0.5
        self._raster = rasterise(projected, triangles, side * _OVERSAMPLING, side * _OVERSAMPLING)
        self._uv, self._side, self._places = uv, side, dict[int, np.ndarray]()
        incidence = camera.incidence(vertices, vertex_normals(vertices, triangles))
        self._inside = self._raster.interpolate(incidence[:, None])[..., 0] > _INSIDE_DEGREES

    def painted(self, atlas: np.ndarray) -> np.ndarray:
        """A (side, side, 3) uint8 picture, unlit: the atlas holds its own light. The inside is plain."""
        if len(atlas) not in self._places:
            self._places[len(atlas)] = self._raster.interpolate(self._uv * atlas.shape[1::-1] - 0.5)
        picture = sample(atlas, self._places[len(atlas)])
        picture.reshape(-1, 3)[np.flatnonzero(self._inside)] = _INSIDE
        backdrop = np.full_like(picture, BACKGROUND)
        cv2.copyTo(picture, self._raster.covered.view(np.uint8), backdrop)
        return resize(backdrop, self._side, self._side)


def render(
    vertices: np.ndarray, triangles: np.ndarray, uv: np.ndarray, atlas: np.ndarray, camera: Camera, side: int
) -> np.ndarray:
    return Portrait(vertices, triangles, uv, camera, side).painted(atlas)


def render_clay(vertices: np.ndarray, triangles: np.ndarray, camera: Camera, side: int) -> np.ndarray:
    """The bare shape, lit from above the camera."""
    light = (vertex_normals(vertices, triangles) @ camera.rotation.T @ [0.25, 0.4, 0.88]).clip(0, 1)
    ramp = np.linspace(40, 235, 256).astype(np.uint8)[None, :, None].repeat(256, 0).repeat(3, 2)
    return render(vertices, triangles, np.c_[light, light], ramp, camera, side)
