"""The topology that training makes, and that files of format 1 imply: a square lattice over the chart."""

import numpy as np
from skimage.measure import points_in_poly

from recovery_engine.model import schemes
from recovery_engine.model.components import Component
from recovery_engine.model.topology import N_LEVELS, Topology

SIDE = 161
"""Lattice points across the chart. One more than a multiple of 16, so that the five levels nest."""

# A later ring is drawn over an earlier one.
_RINGS = (
    (Component.JAW, np.r_[schemes.indices("147 207 203 98 327 423 427 376"), schemes.OUTLINE[8:29]]),
    (Component.NOSE, schemes.indices("168 122 217 129 98 2 327 358 437 351")),
    (Component.BROW, schemes.indices("71 68 104 69 108 9 55 222 223 224 225 156")),
    (Component.BROW, schemes.indices("301 298 333 299 337 9 285 442 443 444 445 383")),
    (Component.EYE, schemes.indices("226 225 224 223 222 221 244 233 232 231 230 229 228")),
    (Component.EYE, schemes.indices("446 445 444 443 442 441 464 453 452 451 450 449 448")),
    (Component.LIPS, schemes.IBUG[48:60]),
    (Component.MOUTH, schemes.INNER_LIPS),
)  # fmt: skip


def lattice_topology(cells: np.ndarray, triangles: np.ndarray, landmarks: np.ndarray) -> Topology:
    """From the (n, 2) column and row of each vertex, and of each of the network's landmarks."""

    def inside(ring: np.ndarray) -> np.ndarray:
        return points_in_poly(cells, landmarks[ring])

    components = np.zeros(len(cells), np.uint8)
    for component, ring in _RINGS:
        components[inside(ring)] = component
    return Topology(
        side=SIDE,
        chart=cells,
        triangles=triangles,
        level=N_LEVELS - np.sum([(cells % 2**step == 0).all(1) for step in range(1, N_LEVELS)], axis=0),
        components=components,
        eyes=inside(schemes.RIGHT_EYE) | inside(schemes.LEFT_EYE),
        nostrils=inside(schemes.UNDER_NOSE),
        landmarks=landmarks,
        landmark_set=schemes.ALL_LANDMARKS,
    )
