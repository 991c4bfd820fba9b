"""Which parts of a mesh a camera sees."""

from functools import cached_property

import cv2
import numpy as np

from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.raster import rasterise
from recovery_engine.geometry.window import bounds

_PX_PER_MM = 1.5
_BORDER_PX = 4
_DEPTH_TOLERANCE_MM = 4.0
# A step in depth between neighbouring pixels that no surface under 82 degrees of incidence makes.
_DEPTH_EDGE_MM = 5.0
_NOTHING = -1000
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Visibility:
    """Of (n, 3) vertices projected at `scale` pixels to the millimetre.

    Vertices of the `crease` make no depth edge, and hide only what lies far behind them.
    """

    def __init__(
        self, projected: np.ndarray, triangles: np.ndarray, scale: float, crease: np.ndarray
    ) -> None:
        low, high = bounds(projected[:, :2])
        zoom = _PX_PER_MM / scale
        placed = np.column_stack(
            [*((projected[:, axis] - low[axis]) * zoom + _BORDER_PX for axis in (0, 1)), projected[:, 2]]
        )
        self._places, self._vertex_depth = placed[:, :2].astype(np.float32), projected[:, 2]
        self._raster = rasterise(placed, triangles, *((high - low) * zoom + 2 * _BORDER_PX + 1).astype(int))
        self._depth = np.maximum(self._raster.depth, np.float32(_NOTHING))
        self._farthest = cv2.erode(self._depth, _CROSS)
        # The last entry answers for the pixels that show no triangle.
        creased = np.append(crease.take(triangles[:, 0]), False).take(self._raster.triangle)
        self._in_crease = cv2.dilate(creased.view(np.uint8), _CROSS).view(bool)

    @cached_property
    def unblocked(self) -> np.ndarray:
        """(n,) no other part of the mesh lies in front."""
        farthest = self._farthest - self._in_crease * np.float32(3 * _DEPTH_TOLERANCE_MM)
        return self._vertex_depth > sample(farthest, self._places, cv2.INTER_NEAREST) - _DEPTH_TOLERANCE_MM

    @cached_property
    def to_outline(self) -> np.ndarray:
        """(n,) millimetres, in the picture, to the mesh's outer edge."""
        return self._millimetres_within(self._raster.covered)

    @cached_property
    def to_depth_edge(self) -> np.ndarray:
        """(n,) millimetres, in the picture, to where one part of the mesh passes in front of another."""
        stepped = (self._depth - self._farthest > _DEPTH_EDGE_MM) & (self._farthest > _NOTHING)
        return self._millimetres_within(~stepped | self._in_crease)

    def _millimetres_within(self, region: np.ndarray) -> np.ndarray:
        # Where the region is everything, the transform gives the largest float.
        distance = np.minimum(cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 5), sum(region.shape))
        return sample(distance, self._places) / _PX_PER_MM
