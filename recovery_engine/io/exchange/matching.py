"""Checks that imported points are a face, and says whose."""

from collections.abc import Sequence

import numpy as np

from recovery_engine.errors import InputError

# In a profile the two eyes nearly coincide, and may be marked a little the wrong way round.
_LEAST_EYE_SPAN = -0.15
# As shares of a detector's box. The points of a whole face span about one, and half a face's less.
_FURTHEST_CENTRE, _LEAST_SPAN, _MOST_SPAN = 0.45, 0.45, 1.9


def nearest_box(points: np.ndarray, boxes: Sequence[tuple[float, float, float]]) -> int | None:
    """Which of the square boxes (x, y, side) the (n, 2) points outline, if any. NaN rows are left out."""
    placed = points[~np.isnan(points).any(1)]
    if not len(placed) or not boxes:
        return None
    centres, sides = np.array(boxes)[:, :2], np.array(boxes)[:, 2]
    distances = np.linalg.norm(centres - (placed.min(0) + placed.max(0)) / 2, axis=1) / sides
    spans = np.ptp(placed, axis=0).max() / sides
    fits = (distances < _FURTHEST_CENTRE) & (spans > _LEAST_SPAN) & (spans < _MOST_SPAN)
    return int(np.where(fits, distances, np.inf).argmin()) if fits.any() else None


def check_layout(points: np.ndarray) -> None:
    """Refuse (68, 2) points that cannot be a face in iBUG's order, however it is turned."""
    right_eye, left_eye, mouth = points[36:42].mean(0), points[42:48].mean(0), points[48:].mean(0)
    eyes = (right_eye + left_eye) / 2
    down = mouth - eyes
    # In these axes the eyes are at 0 and the mouth is at 1, and x runs towards the person's left.
    axes = np.array([[down[1], -down[0]], down]) / max(down @ down, 1e-9)
    x, y = ((points - eyes) @ axes.T).T
    eye_height = max(np.ptp(y[36:42]), np.ptp(y[42:48]))
    if not (y[17:27].mean() < 0.05 < y[31:36].mean() < 1 < y[8] and eye_height < 0.5):
        raise InputError("The points are not in iBUG's order: jaw, brows, nose, eyes, mouth.")
    if x[42:48].mean() - x[36:42].mean() < _LEAST_EYE_SPAN:
        raise InputError("The points are mirrored: left and right, or x and y, are the wrong way round.")
