"""A depth-buffered triangle rasteriser."""

from dataclasses import dataclass

import numba
import numpy as np


@dataclass(frozen=True)
class Raster:
    """What each pixel sees."""

    depth: np.ndarray
    """(h, w), larger is nearer; minus infinity where nothing is."""
    triangle: np.ndarray
    """(h, w) index; -1 where nothing is."""
    barycentric: np.ndarray
    triangles: np.ndarray

    @property
    def covered(self) -> np.ndarray:
        return self.triangle >= 0

    def interpolate(self, values: np.ndarray) -> np.ndarray:
        """(n, c) vertex values to an (h, w, c) picture, 0 where nothing is."""
        values = np.ascontiguousarray(values, np.float32)
        return _interpolate(self.triangle, self.barycentric, self.triangles, values)


def rasterise(projected: np.ndarray, triangles: np.ndarray, width: int, height: int) -> Raster:
    """Draw both sides of a mesh whose (n, 3) vertices are pixel x, pixel y and depth.

    Interpolation is linear in the picture, which is exact enough for triangles of a few millimetres.
    """
    triangles = np.ascontiguousarray(triangles, np.int32)
    return Raster(*_draw(np.ascontiguousarray(projected, np.float64), triangles, width, height), triangles)


@numba.njit(cache=True, nogil=True)
def _draw(
    points: np.ndarray, triangles: np.ndarray, width: int, height: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    depth = np.full((height, width), -np.inf, np.float32)
    nearest = np.full((height, width), -1, np.int32)
    barycentric = np.zeros((height, width, 3), np.float32)
    for index in range(len(triangles)):
        ax, ay, az = points[triangles[index, 0]]
        bx, by, bz = points[triangles[index, 1]]
        cx, cy, cz = points[triangles[index, 2]]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if not abs(area) > 1e-12:
            continue
        for y in range(max(int(np.ceil(min(ay, by, cy))), 0), min(int(max(ay, by, cy)) + 1, height)):
            for x in range(max(int(np.ceil(min(ax, bx, cx))), 0), min(int(max(ax, bx, cx)) + 1, width)):
                b = ((x - ax) * (cy - ay) - (cx - ax) * (y - ay)) / area
                c = ((bx - ax) * (y - ay) - (x - ax) * (by - ay)) / area
                a = 1 - b - c
                z = a * az + b * bz + c * cz
                if min(a, b, c) >= -1e-7 and z > depth[y, x]:
                    depth[y, x], nearest[y, x] = z, index
                    barycentric[y, x, 0], barycentric[y, x, 1], barycentric[y, x, 2] = a, b, c
    return depth, nearest, barycentric


@numba.njit(cache=True, nogil=True)
def _interpolate(
    nearest: np.ndarray, barycentric: np.ndarray, triangles: np.ndarray, values: np.ndarray
) -> np.ndarray:
    height, width = nearest.shape
    picture = np.zeros((height, width, values.shape[1]), np.float32)
    for y in range(height):
        for x in range(width):
            if nearest[y, x] >= 0:
                for corner in range(3):
                    vertex = triangles[nearest[y, x], corner]
                    for channel in range(values.shape[1]):
                        picture[y, x, channel] += barycentric[y, x, corner] * values[vertex, channel]
    return picture
