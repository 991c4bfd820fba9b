"""Lays the template grid in the UV chart of MediaPipe's canonical face."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from scipy.interpolate import CubicSpline
from skimage.measure import points_in_poly

from recovery_engine.errors import InputError
from recovery_engine.geometry.fields import ramp
from recovery_engine.model import schemes
from recovery_engine.model.lattice import SIDE, lattice_topology
from recovery_engine.model.topology import Topology

# The chart's lips are shut. Parting them by this many rows leaves room for teeth in the texture.
_MOUTH_ROWS = 8.0


@dataclass(frozen=True)
class Chart:
    topology: Topology
    places: np.ndarray
    """(n, 2) each vertex's cell, moved onto the outline, lid or lip beside it so that edges are smooth."""
    caps: np.ndarray
    """(n,) which vertices span the openings of the eyes and the mouth, clear of their rims."""
    rest: np.ndarray
    """(468, 3) the landmarks of the canonical face, in millimetres."""


def read_chart(path: Path) -> Chart:
    try:
        mesh = trimesh.load_mesh(path, process=False, maintain_order=True)
    except (OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{path} cannot be read as a mesh: {error}") from error
    uv = getattr(mesh.visual, "uv", None)
    if len(mesh.vertices) != schemes.N_LANDMARKS or uv is None:
        raise InputError(f"{path} is not MediaPipe's canonical face: it needs 468 vertices and their UVs.")
    landmarks = _part_lips((np.array([0, 1]) + uv * [1, -1]) * (SIDE - 1) - [0, 6])
    corners = landmarks[np.r_[schemes.OUTLINE, schemes.OUTLINE[0]]]
    outline = CubicSpline(np.linspace(0, 1, len(corners)), corners, bc_type="periodic")(np.arange(288) / 288)
    cells, triangles = _lattice(outline)
    topology = lattice_topology(cells, triangles, landmarks)
    places, caps = cells.astype(float), np.zeros(len(cells), bool)
    beyond = ~points_in_poly(cells, outline)
    places[beyond] = _closest_on_ring(cells[beyond], outline)
    for ring in (schemes.RIGHT_EYE, schemes.LEFT_EYE, schemes.INNER_LIPS):
        on_ring = _closest_on_ring(cells, landmarks[ring])
        rim = np.linalg.norm(on_ring - cells, axis=1) < 0.6
        places[rim] = on_ring[rim]
        caps |= points_in_poly(cells, landmarks[ring]) & ~rim
    return Chart(topology, places, caps, np.array(mesh.vertices) * 10)


def _part_lips(landmarks: np.ndarray) -> np.ndarray:
    lips = landmarks[schemes.INNER_LIPS]
    (middle, seam), half_width = lips.mean(0), np.ptp(lips[:, 0]) / 2
    below = landmarks[:, 1] - seam
    below[schemes.INNER_LIPS] = np.r_[0, np.full(9, -1e-3), 0, np.full(9, 1e-3)]
    # Away from the seam the parting spreads sideways, so that no part of the chart is sheared.
    reach = half_width * 1.05 + 1.2 * np.abs(below)
    across = np.cos(np.pi / 2 * np.minimum(np.abs(landmarks[:, 0] - middle) / reach, 1))
    shift = np.where(below > 0, 0.8, 0.2 * ramp(below, -30, 0)) * np.sign(below) * across * _MOUTH_ROWS
    return landmarks + shift[:, None] * [0, 1]


def _lattice(outline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells and triangles that cover the outline, the same on both sides of the face."""
    points = np.indices((SIDE, SIDE))[::-1].reshape(2, -1).T
    inside = points_in_poly(points, outline).reshape(SIDE, SIDE)
    inside = (inside & inside[:, ::-1]).ravel()
    index = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    halves = []
    for half, winding in (
        (index[:, : SIDE // 2 + 1], [0, 1, 2]),
        (index[:, : SIDE // 2 - 1 : -1], [0, 2, 1]),
    ):
        a, b, c, d = (
            corner.ravel() for corner in (half[:-1, :-1], half[1:, :-1], half[1:, 1:], half[:-1, 1:])
        )
        halves += [np.column_stack([a, b, c])[:, winding], np.column_stack([a, c, d])[:, winding]]
    triangles = np.concatenate(halves)
    used, renumbered = np.unique(triangles[inside[triangles].any(1)], return_inverse=True)
    return points[used].astype(np.int32), renumbered.reshape(-1, 3).astype(np.int32)


def _closest_on_ring(points: np.ndarray, ring: np.ndarray) -> np.ndarray:
    edges = np.roll(ring, -1, 0) - ring
    offsets = points[:, None] - ring
    along = ((offsets * edges).sum(2) / (edges**2).sum(1)).clip(0, 1)
    gaps = offsets - along[..., None] * edges
    return points - gaps[np.arange(len(gaps)), (gaps**2).sum(2).argmin(1)]
