"""The grid that every face is measured on: a square lattice over a flat chart of the face."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import KDTree
from skimage.measure import points_in_poly

from recovery_engine.geometry.fields import blur, extend, ramp, resize
from recovery_engine.geometry.spline import Spline
from recovery_engine.model import schemes
from recovery_engine.model.components import RINGS

N_LEVELS = 5
SIDE = 161
"""Lattice points across the chart. One more than a multiple of 16, so that the five levels nest."""
EYE_DISTANCE_MM = 63.0
CELL_MM = EYE_DISTANCE_MM / 48
"""One step of the grid. So a photo with 48 pixels between the eyes has a pixel to each vertex."""
PIXEL_BLUR = 0.4
"""The Gaussian, in pixels, that best stands for a square pixel and bicubic enlargement."""

# The spline's stiffness for a landmark of 1 mm spread, and for a hidden one, which it holds at the fit.
_SMOOTHING, _HIDDEN_SMOOTHING = 0.004, 0.3


@dataclass(frozen=True)
class Template:
    cells: np.ndarray
    """(n, 2) column and row of each vertex."""
    triangles: np.ndarray
    landmarks: np.ndarray
    """(468, 2) column and row of each landmark, not whole numbers."""

    @property
    def n_vertices(self) -> int:
        return len(self.cells)

    @cached_property
    def uv(self) -> np.ndarray:
        return (self.cells + 0.5) / SIDE

    @cached_property
    def level(self) -> np.ndarray:
        """The coarsest level, 1 to 5, that holds each vertex."""
        return N_LEVELS - np.sum([(self.cells % 2**step == 0).all(1) for step in range(1, N_LEVELS)], axis=0)

    @cached_property
    def mirror(self) -> np.ndarray:
        """Each vertex's twin on the other side of the face."""
        return _twins(self.cells)

    @cached_property
    def landmark_mirror(self) -> np.ndarray:
        return _twins(self.landmarks)

    @cached_property
    def landmark_vertices(self) -> np.ndarray:
        """The vertex nearest to each landmark."""
        return KDTree(self.cells).query(self.landmarks)[1]

    @cached_property
    def spline(self) -> Spline:
        """From landmarks to vertices. It lives in the chart, where a turned face cannot fold it."""
        return Spline(self.landmarks, self.cells)

    def spline_offsets(self, offsets: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """Carry offsets from the landmarks to the vertices, each as closely as its 1 / variance deserves."""
        return self.spline(offsets, _SMOOTHING / np.maximum(weight, _SMOOTHING / _HIDDEN_SMOOTHING))

    @cached_property
    def components(self) -> np.ndarray:
        """Each vertex's `Component`."""
        labels = np.zeros(self.n_vertices, np.uint8)
        for component, ring in RINGS:
            labels[self.inside(ring)] = component
        return labels

    @cached_property
    def eyes(self) -> np.ndarray:
        return self.inside(schemes.RIGHT_EYE) | self.inside(schemes.LEFT_EYE)

    @cached_property
    def mouth(self) -> np.ndarray:
        return self.inside(schemes.INNER_LIPS)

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
        return ramp(self.blur(self.inside(schemes.UNDER_NOSE), 2.5), 0.05, 0.4)

    @cached_property
    def to_border(self) -> np.ndarray:
        """Cells from each vertex to the edge of the face."""
        return self.from_picture(ndimage.distance_transform_edt(self.covered))

    def inside(self, ring: np.ndarray) -> np.ndarray:
        """Which vertices a ring of landmarks encloses."""
        return points_in_poly(self.cells, self.landmarks[ring])

    def to_picture(self, values: np.ndarray) -> np.ndarray:
        """(n, ...) vertex values as a (SIDE, SIDE, ...) picture. Beyond the face the nearest repeats."""
        return values.astype(np.float32, copy=False).take(self._nearest, axis=0)

    def to_atlas(self, values: np.ndarray, side: int) -> np.ndarray:
        return resize(self.to_picture(values), side, side)

    def from_picture(self, picture: np.ndarray) -> np.ndarray:
        return picture.reshape(SIDE * SIDE, *picture.shape[2:]).take(self._places, axis=0)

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
        distance, near = KDTree(self.cells[self.level < N_LEVELS]).query(self.cells, 4)
        shares = distance < distance[:, :1] + 1e-6
        weights = (shares / shares.sum(1, keepdims=True)).astype(np.float32)
        return sparse.csr_array((weights.ravel(), near.ravel(), np.arange(0, near.size + 1, 4)))

    @cached_property
    def covered(self) -> np.ndarray:
        """(SIDE, SIDE): which lattice points are vertices."""
        covered = np.zeros((SIDE, SIDE), bool)
        covered[self.cells[:, 1], self.cells[:, 0]] = True
        return covered

    @cached_property
    def _across_mouth(self) -> np.ndarray:
        """Normals of the arch of the teeth, for the vertices near the mouth."""
        angle = (self.cells[self.near_mouth, 0] - SIDE // 2) / np.ptp(self.cells[self.mouth, 0])
        return np.column_stack([np.sin(angle), 0 * angle, np.cos(angle)])

    @cached_property
    def _places(self) -> np.ndarray:
        return np.ravel_multi_index((self.cells[:, 1], self.cells[:, 0]), (SIDE, SIDE))

    @cached_property
    def _nearest(self) -> np.ndarray:
        index = np.zeros((SIDE, SIDE), np.intp)
        index[self.cells[:, 1], self.cells[:, 0]] = np.arange(self.n_vertices)
        return index[tuple(ndimage.distance_transform_edt(~self.covered, return_indices=True)[1])]


def _twins(points: np.ndarray) -> np.ndarray:
    return KDTree(points).query(points * [-1, 1] + [SIDE - 1, 0])[1]
