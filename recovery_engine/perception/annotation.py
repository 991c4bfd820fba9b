"""What is known about one face in one photo before any 3D work: its points, and what hides it."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.spline import Spline
from recovery_engine.geometry.window import Window, reduced_region
from recovery_engine.model import schemes
from recovery_engine.perception.landmarks import find_landmarks
from recovery_engine.perception.silhouette import Silhouette, find_silhouette
from recovery_engine.settings import Pose

# The network's points stray by about this much, however few pixels the face has.
_SIGMA_PX = 0.8
# Points this close to a hidden area, as a share of the face's size, are pulled about by its edge.
_MASK_MARGIN = 0.015
_SURVEY_SIDE = 400


@dataclass(frozen=True)
class Annotation:
    points: np.ndarray
    """(468, 2) photo pixels."""
    given: np.ndarray
    """(468,) which points came from the user. The others are the network's."""
    visible: np.ndarray
    """(468,) False under the mask and beyond the frame."""
    sigma: np.ndarray
    """(468,) uncertainty in pixels."""
    belief: float
    """The landmark network's own, 0 to 1, that it saw a face."""
    silhouette: Silhouette | None
    mask: np.ndarray | None = None
    """(h, w), True where the face is hidden."""
    pose: Pose = field(default_factory=Pose)

    @property
    def is_uncertain(self) -> bool:
        return self.belief < 0.5 and not self.given.any()

    def to_json(self) -> dict[str, Any]:
        """All but the mask, which is a file of its own, and the silhouette, which follows from the points."""
        return {
            "points": self.points.round(3).tolist(),
            "given": np.flatnonzero(self.given).tolist(),
            "hidden": np.flatnonzero(~self.visible).tolist(),
            "sigma": self.sigma.round(3).tolist(),
            "belief": self.belief,
            "pose": self.pose.fixed,
        }


def conceal(image: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    """The photo with its hidden area grey, so that what hides the face reaches no network and no resize."""
    return image if mask is None else np.where(mask[..., None], np.uint8(128), image)


def annotate(
    image: np.ndarray, box: Window, mask: np.ndarray | None = None, points68: np.ndarray | None = None
) -> Annotation:
    """Landmarks of the face in `box`. The user's `points68` win, and the dense ones follow them."""
    image = conceal(image, mask)
    points, belief = find_landmarks(image, box)
    given = np.zeros(schemes.N_LANDMARKS, bool)
    if points68 is not None:
        given[schemes.IBUG] = True
        points = points + Spline(points[schemes.IBUG], points)(points68 - points[schemes.IBUG], 1e-3)
        points[schemes.IBUG] = points68
    visible = visible_points(points, image.shape, mask)
    sigma = np.full(len(points), _SIGMA_PX)
    return Annotation(points, given, visible, sigma, belief, find_silhouette(image, points), mask)


def visible_points(points: np.ndarray, shape: tuple[int, ...], mask: np.ndarray | None) -> np.ndarray:
    size = float(np.ptp(points, axis=0).max())
    return clearance(points, shape, mask, size) > _MASK_MARGIN * size


def clearance(points: np.ndarray, shape: tuple[int, ...], mask: np.ndarray | None, size: float) -> np.ndarray:
    """Pixels from each of (n, 2) points, on a face `size` across, to the mask or the frame's edge."""
    to_frame = np.minimum(points + 0.5, np.array(shape[1::-1]) - 0.5 - points).min(1)
    if mask is None:
        return to_frame
    around = np.array([points.min(0) - 0.2 * size, points.max(0) + 0.2 * size])
    hidden, origin, zoom = reduced_region(mask.view(np.uint8) * np.uint8(255), around, _SURVEY_SIDE / size)
    if not hidden.any():
        return to_frame
    distance = cv2.distanceTransform((hidden == 0).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # The transform measures to a hidden pixel's centre, half a pixel beyond its edge.
    return np.minimum(to_frame, (sample(distance, (points - origin + 0.5) * zoom - 0.5) - 0.5) / zoom.mean())
