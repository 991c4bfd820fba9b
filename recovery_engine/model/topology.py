"""The mesh that every face is measured on, with its flat chart and its landmarks.

The chart is a square picture whose pixels are called cells. Vertices may lie anywhere on it, but the mesh and
the landmarks must be symmetric about its middle column, since one side stands in for the other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import KDTree

from recovery_engine.geometry.fields import blur, extend, ramp, resize
from recovery_engine.geometry.raster import rasterise
from recovery_engine.geometry.spline import Spline
from recovery_engine.model.components import Component
from recovery_engine.model.schemes import LandmarkSet

N_LEVELS = 5
"""Of the pyramid. Each level has twice the resolution of the one before."""
EYE_DISTANCE_MM = 63.0
CELL_MM = EYE_DISTANCE_MM / 48
"""One cell of the chart. So a photo with 48 pixels between the eyes has a pixel to each cell."""
PIXEL_BLUR = 0.4
"""The Gaussian, in pixels, that best stands for a square pixel and bicubic enlargement."""

# The spline's stiffness for a landmark of 1 mm spread, and for a hidden one, which it holds at the fit.
_SMOOTHING, _HIDDEN_SMOOTHING = 0.004, 0.3


@dataclass(frozen=True)
class Topology:
    side: int
    """Cells across the chart."""
    chart: np.ndarray
    """(n, 2) column and row of each vertex."""
    triangles: np.ndarray
    level: np.ndarray
    """(n,) the coarsest level, from 1, that holds each vertex."""
    components: np.ndarray
    """(n,) each vertex's `Component`."""
    eyes: np.ndarray
    """(n,) which vertices lie between the lids."""
    nostrils: np.ndarray
    """(n,) which vertices lie on the underside of the nose."""
    landmarks: np.ndarray
    """(m, 2) column and row of each landmark."""
    landmark_set: LandmarkSet

    @property
    def n_vertices(self) -> int:
        return len(self.chart)

    @cached_property
    def uv(self) -> np.ndarray:
        return (self.chart + 0.5) / self.side

    @cached_property
    def mirror(self) -> np.ndarray:
        """Each vertex's twin on the other side of the face."""
        return self._twins(self.chart)

    @cached_property
    def landmark_mirror(self) -> np.ndarray:
        return self._twins(self.landmarks)

    @cached_property
    def landmark_vertices(self) -> np.ndarray:
        """The vertex nearest to each landmark."""
        return KDTree(self.chart).query(self.landmarks)[1]

    @cached_property
    def spline(self) -> Spline:
        """From landmarks to vertices. It lives in the chart, where a turned face cannot fold it."""
        return Spline(self.landmarks, self.chart)

    def spline_offsets(self, offsets: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """Carry offsets from the landmarks to the vertices, each as closely as its 1 / variance deserves."""
        return self.spline(offsets, _SMOOTHING / np.maximum(weight, _SMOOTHING / _HIDDEN_SMOOTHING))

    @cached_property
    def mouth(self) -> np.ndarray:
        return self.components == Component.MOUTH

    @cached_property
    def near_mouth(self) -> np.ndarray:
        """The opening and the inner edge of the lips, where the mesh folds in on itself."""
        return self.blur(self.mouth, 2.0) > 0.02

    @cached_property
    def near_eyes(self) -> np.ndarray:
        """1 on the eyes and their lids, fading to 0 around them."""
        return ramp(self.blur(self.eyes, 2.5), 0.02, 0.2)

    @cached_property
    def near_nostrils(self) -> np.ndarray:
        return ramp(self.blur(self.nostrils, 2.5), 0.05, 0.4)

    @cached_property
    def to_border(self) -> np.ndarray:
        """Cells from each vertex to the edge of the face."""
        return self.from_picture(ndimage.distance_transform_edt(self.covered))

    def to_picture(self, values: np.ndarray) -> np.ndarray:
        """(n, ...) vertex values as a (side, side, ...) picture. Beyond the face the nearest repeats."""
        values = values.astype(np.float32, copy=False)
        picture = values.take(self._nearest, axis=0)
        cells, corners, shares = self._between_vertices
        picture[cells] = np.einsum("kc,kc...->k...", shares, values[corners])
        return picture

    def to_atlas(self, values: np.ndarray, side: int) -> np.ndarray:
        return resize(self.to_picture(values), side, side)

    def from_picture(self, picture: np.ndarray) -> np.ndarray:
        return picture.reshape(self.side * self.side, *picture.shape[2:]).take(self._places, axis=0)

    def extend(self, values: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """(n, c) values, carried on smoothly to where their weight is 0."""
        return self.from_picture(extend(self.to_picture(values), self.to_picture(weight) * self.covered))

    def blur(self, values: np.ndarray, sigma: float) -> np.ndarray:
        """Vertex values under a Gaussian of `sigma` cells."""
        return self.from_picture(blur(self.to_picture(values), sigma))

    def smooth_normals(self, normals: np.ndarray) -> np.ndarray:
        """Normals that pass over creases, which the fit does not place to the millimetre."""
        arched = normals.astype(np.float32)
        arched[self.near_mouth] = self._across_mouth
        smooth = self.blur(arched, 2.0).T.copy()
        # An eyeball shows its iris from well to the side, and so does a nostril its shadow.
        forward = np.maximum(self.near_eyes, 0.5 * self.near_nostrils)
        smooth *= 1 - forward
        smooth[2] += forward
        return (smooth / np.sqrt((smooth * smooth).sum(0))).T

    @cached_property
    def from_coarser(self) -> sparse.csr_array:
        """Interpolates values at the vertices of level 4 to all vertices."""
        distance, near = KDTree(self.chart[self.level < N_LEVELS]).query(self.chart, 4)
        shares = distance < distance[:, :1] + 1e-6
        weights = (shares / shares.sum(1, keepdims=True)).astype(np.float32)
        return sparse.csr_array((weights.ravel(), near.ravel(), np.arange(0, near.size + 1, 4)))

    @cached_property
    def covered(self) -> np.ndarray:
        """(side, side): which cells lie on the mesh."""
        return (self._vertex_at >= 0) | (self._triangle_at >= 0)

    @cached_property
    def _across_mouth(self) -> np.ndarray:
        """Normals of the arch of the teeth, for the vertices near the mouth."""
        angle = (self.chart[self.near_mouth, 0] - self.side // 2) / np.ptp(self.chart[self.mouth, 0])
        return np.column_stack([np.sin(angle), 0 * angle, np.cos(angle)])

    @cached_property
    def _places(self) -> np.ndarray:
        """The cell of each vertex, counted row by row."""
        return self.chart.round().astype(np.intp) @ [1, self.side]

    @cached_property
    def _vertex_at(self) -> np.ndarray:
        index = np.full((self.side, self.side), -1, np.intp)
        index.flat[self._places] = np.arange(self.n_vertices)
        return index

    @cached_property
    def _triangle_at(self) -> np.ndarray:
        flat = np.column_stack([self.chart, np.zeros(self.n_vertices)])
        return rasterise(flat, self.triangles, self.side, self.side).triangle

    @cached_property
    def _nearest(self) -> np.ndarray:
        nearest = ndimage.distance_transform_edt(self._vertex_at < 0, return_indices=True)[1]
        return self._vertex_at[tuple(nearest)]

    @cached_property
    def _between_vertices(self) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
        """The mesh's cells that hold no vertex, the corners of their triangles, and barycentric weights."""
        rows, columns = cells = np.nonzero((self._vertex_at < 0) & (self._triangle_at >= 0))
        corners = self.triangles[self._triangle_at[cells]]
        homogeneous = np.dstack([self.chart[corners], np.ones(corners.shape)]).swapaxes(1, 2)
        shares = np.linalg.solve(homogeneous, np.column_stack([columns, rows, np.ones(len(rows))])[..., None])
        return cells, corners, shares[..., 0]

    def _twins(self, points: np.ndarray) -> np.ndarray:
        return KDTree(points).query(points * [-1, 1] + [self.side - 1, 0])[1]
