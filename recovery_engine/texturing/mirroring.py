"""What may be borrowed from the other side of the face: tone and skin grain, but never a mark."""

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, ramp, resize
from recovery_engine.model.topology import Topology

# A median this many cells wide (12 mm) erases a mole or a scar of up to about 8 mm across.
_MARK_CELLS = 9
# In 8-bit levels: a departure too faint to be a mark, and the change from cell to cell that is only shading.
_GRAIN_LEVELS, _SHADING_LEVELS = 2.0, 3.0


def mirror_weight(seen: np.ndarray, topology: Topology) -> np.ndarray:
    """How far each vertex's twin can stand in for it. Irises and teeth never do."""
    return seen[topology.mirror] * ramp(topology.blur(topology.eyes | topology.mouth, 1.0), 0.5, 0.2)


def without_marks(residual: np.ndarray, topology: Topology) -> np.ndarray:
    """(n, 3) 8-bit differences, less their small features."""
    levels = (topology.to_picture(residual) + 128).round().clip(0, 255).astype(np.uint8)
    return topology.blur(topology.from_picture(cv2.medianBlur(levels, _MARK_CELLS)) - np.float32(128), 1.0)


def is_grain(fine: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """How far a residual's `fine` part, at two pixels a cell, is no mark, but pores, stubble or a feature.

    A mark stands out from the grain around it, where the `fitted` model's chart shows no feature.
    """
    strength = np.max(cv2.split(np.abs(blur(fine, 1.0))), axis=0)
    usual = cv2.medianBlur((4 * strength).clip(0, 255).astype(np.uint8), 4 * _MARK_CELLS + 1) / np.float32(4)
    edges = blur(np.hypot(*np.gradient(fitted.mean(2))), 1.0)
    features = resize(np.maximum(edges - _SHADING_LEVELS, 0), *fine.shape[:2])
    excess = cv2.dilate(strength / (_GRAIN_LEVELS + 2.5 * usual + 6 * features), np.ones((5, 5), np.uint8))
    return ramp(blur(excess, 1.0), 1.4, 0.9)
