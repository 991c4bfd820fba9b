"""Pictures of a textured mesh from any pose."""

import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import resize, sample
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.rendering.raster import rasterise

BACKGROUND = 96
_INSIDE = 52
_FRAME_MM = 230.0
_OVERSAMPLING = 2


def portrait_camera(side: int, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Camera:
    """Frames a face in a square picture, from a portrait's distance of 1.5 m."""
    return Camera(yaw, pitch, roll, side / _FRAME_MM, (side - 1) / 2, (side - 1) / 2, 1 / 1500)


def render(
    vertices: np.ndarray, triangles: np.ndarray, uv: np.ndarray, atlas: np.ndarray, camera: Camera, side: int
) -> np.ndarray:
    """A (side, side, 3) uint8 picture, unlit: the atlas holds its own light. The mesh's inside is plain."""
    projected = camera.project(vertices)
    projected[:, :2] = (projected[:, :2] + 0.5) * _OVERSAMPLING - 0.5
    raster = rasterise(projected, triangles, side * _OVERSAMPLING, side * _OVERSAMPLING)
    picture = sample(atlas, raster.interpolate(uv * len(atlas) - 0.5))
    incidence = camera.incidence(vertices, vertex_normals(vertices, triangles))
    picture[raster.interpolate(incidence[:, None])[..., 0] > 105] = _INSIDE
    picture[~raster.covered] = BACKGROUND
    return resize(picture, side, side)


def render_clay(vertices: np.ndarray, triangles: np.ndarray, camera: Camera, side: int) -> np.ndarray:
    """The bare shape, lit from above the camera."""
    light = (vertex_normals(vertices, triangles) @ camera.rotation.T @ [0.25, 0.4, 0.88]).clip(0, 1)
    ramp = np.linspace(40, 235, 256).astype(np.uint8)[None, :, None].repeat(256, 0).repeat(3, 2)
    return render(vertices, triangles, np.c_[light, light], ramp, camera, side)
