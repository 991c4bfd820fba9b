"""Which parts of a mesh a camera sees."""

from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.geometry.fields import sample
from recovery_engine.rendering.raster import rasterise

_PX_PER_MM = 1.5
_BORDER_PX = 4
_DEPTH_TOLERANCE_MM = 4.0
# A step in depth between neighbouring pixels that no surface under 82 degrees of incidence makes.
_DEPTH_EDGE_MM = 5.0


@dataclass(frozen=True)
class Visibility:
    unblocked: np.ndarray
    """(n,) no other part of the mesh lies in front."""
    to_outline: np.ndarray
    """(n,) millimetres, in the picture, to the mesh's outer edge."""
    to_depth_edge: np.ndarray
    """(n,) millimetres, in the picture, to where one part of the mesh passes in front of another."""


def visibility(projected: np.ndarray, triangles: np.ndarray, scale: float, crease: np.ndarray) -> Visibility:
    """For (n, 3) vertices projected at `scale` pixels to the millimetre.

    Vertices of the `crease` make no depth edge, and hide only what lies far behind them.
    """
    places = (projected[:, :2] - projected[:, :2].min(0)) * _PX_PER_MM / scale + _BORDER_PX
    width, height = (places.max(0) + _BORDER_PX + 1).astype(int).tolist()
    raster = rasterise(np.column_stack([places, projected[:, 2]]), triangles, width, height)
    depth = np.where(raster.covered, raster.depth, np.float32(-1000))
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    farthest = cv2.erode(depth, cross)
    in_crease = cv2.dilate((crease[triangles[raster.triangle, 0]] & raster.covered).view(np.uint8), cross) > 0
    depth_edge = (depth - farthest > _DEPTH_EDGE_MM) & (farthest > -1000) & ~in_crease
    farthest = farthest - in_crease * np.float32(3 * _DEPTH_TOLERANCE_MM)

    def millimetres_to(pixels: np.ndarray) -> np.ndarray:
        # Where there is no such pixel the transform gives the largest float.
        distance = np.minimum(cv2.distanceTransform((~pixels).view(np.uint8), cv2.DIST_L2, 5), width + height)
        return sample(distance, places) / _PX_PER_MM

    unblocked = projected[:, 2] > sample(farthest, places, cv2.INTER_NEAREST) - _DEPTH_TOLERANCE_MM
    return Visibility(unblocked, millimetres_to(~raster.covered), millimetres_to(depth_edge))
