"""Pictures of a scan."""

import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.raster import Raster, rasterise
from recovery_engine.io.scans import Scan
from recovery_engine.rendering.views import BACKGROUND

_CLAY = np.array([225, 185, 165], np.float32)


def photograph(scan: Scan, camera: Camera, side: int) -> tuple[np.ndarray, Raster]:
    """A (side, side, 3) uint8 picture in the scan's own colours, or in lit clay if it has none."""
    projected = camera.project(scan.vertices)
    raster = rasterise(projected, scan.triangles, side, side)
    if scan.texture is not None and scan.uv is not None:
        picture = sample(scan.texture, raster.interpolate(scan.uv) % 1 * scan.texture.shape[1::-1] - 0.5)
    elif scan.colours is not None:
        picture = raster.interpolate(scan.colours).round().astype(np.uint8)
    else:
        picture = (_clay_light(raster, camera.scale)[..., None] * _CLAY).astype(np.uint8)
    picture[~raster.covered] = BACKGROUND
    return picture, raster


def _clay_light(raster: Raster, scale: float) -> np.ndarray:
    """From the depth map, since a scan's triangles may be wound either way."""
    down, across = np.gradient(np.where(raster.covered, raster.depth * scale, 0))
    return 0.25 + 0.75 * np.maximum(0.9 + 0.44 * down, 0) / np.sqrt(1 + down**2 + across**2).clip(1.003)
