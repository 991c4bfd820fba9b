"""Compares a face's profile with a photo of that profile against a plain background."""

from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial import KDTree

from recovery_engine.errors import InputError
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur
from recovery_engine.geometry.raster import rasterise
from recovery_engine.io.folders import find_photos
from recovery_engine.io.images import read_image
from recovery_engine.model.topology import Topology

_BROW, _NOSE_TIP, _CHIN = 9, 4, 175
_PX_PER_MM = 6
_BACKGROUND_LEVELS = 22


def photo_profile(image: np.ndarray) -> np.ndarray:
    """(n, 2) pixels along the edge of a person who faces the left of the picture."""
    smooth = blur(image.astype(np.float32), 0.7)
    background = np.median(smooth[:, :8], axis=1, keepdims=True)
    # The backdrop is grey, and its brightness drifts more than its colour does.
    change = smooth - background
    difference = np.maximum(np.abs(change.mean(2)) * 0.6, 1.5 * np.ptp(change, axis=2))
    person = cv2.morphologyEx(
        (difference > _BACKGROUND_LEVELS).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))
    )
    rows = np.flatnonzero(person.any(1))
    if len(rows) < len(image) / 2:
        raise InputError("A profile photo must show the head filling the frame, against a plain background.")
    edge = np.column_stack([person[rows].argmax(1), rows]).astype(float)
    steps = np.linspace(0, len(edge) - 1, 16 * len(edge))
    return np.column_stack([np.interp(steps, np.arange(len(edge)), axis) for axis in edge.T])


def mesh_profile(vertices: np.ndarray, topology: Topology) -> np.ndarray:
    """(n, 2) millimetres from the nose tip, a millimetre apart from brow to chin, facing left with y down."""
    projected = Camera(-90, scale=_PX_PER_MM, x=120 * _PX_PER_MM, y=130 * _PX_PER_MM).project(vertices)
    covered = rasterise(projected, topology.triangles, 160 * _PX_PER_MM, 260 * _PX_PER_MM).covered
    brow, tip, chin = projected[topology.landmark_vertices[[_BROW, _NOSE_TIP, _CHIN]], :2]
    rows = np.arange(int(brow[1]), int(chin[1]), _PX_PER_MM)
    return (np.column_stack([covered[rows].argmax(1), rows]) - tip) / _PX_PER_MM


def profile_gaps(profile: np.ndarray, edge: np.ndarray, scale: float) -> np.ndarray:
    """(n, 2) millimetres from a mesh's profile to a photo's edge, after the best similarity.

    `scale` is the photo's rough pixels to the millimetre.
    """
    tree, points = KDTree(edge), profile @ [1, 1j]

    def gaps(similarity: np.ndarray) -> np.ndarray:
        x, y, zoom, turn = similarity
        factor = scale * np.exp(zoom + 1j * turn)
        moved = points * factor + complex(x, y)
        return (edge[tree.query(np.column_stack([moved.real, moved.imag]))[1]] @ [1, 1j] - moved) / factor

    middle = edge[np.abs(edge[:, 1] / edge[-1, 1] - 0.53) < 0.17]
    tip, limits = middle[middle[:, 0].argmin()], np.array([20 * scale, 20 * scale, 0.2, 0.5])
    bounds = np.r_[tip, 0, 0] - limits, np.r_[tip, 0, 0] + limits
    fits = (
        least_squares(
            lambda x: np.abs(gaps(x)), [*tip, *start], bounds=bounds, x_scale=limits, ftol=1e-3, max_nfev=25
        )
        for start in ((0, 0), (-0.08, 0.12), (0.08, -0.12))
    )
    best = gaps(min(fits, key=lambda fit: fit.cost).x)
    return np.column_stack([best.real, best.imag])


def profile_edges(folder: Path) -> list[np.ndarray]:
    """The edges of a person's photos named *left_profile and *right_profile, all facing left."""
    photos = [path for path in find_photos(folder) if path.stem.endswith(("left_profile", "right_profile"))]
    return [
        photo_profile(read_image(path)[:, :: 1 if "left_profile" in path.stem else -1]) for path in photos
    ]
