"""Where the person ends and the background begins."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, sample
from recovery_engine.geometry.window import Window
from recovery_engine.perception import networks
from recovery_engine.perception.landmarks import face_box

_MARGIN = 2.0
# If fewer of the landmarks than this lie on the person, the network has missed them.
_SHARE_ON_PERSON = 0.6


@dataclass(frozen=True)
class Silhouette:
    window: Window
    distance: np.ndarray
    """A square map of the window: photo pixels to the person's edge, negative in the background."""

    def inset(self, points: np.ndarray) -> np.ndarray:
        """That distance at (n, 2) photo points."""
        return sample(self.distance, self.window.from_photo(points) * len(self.distance) - 0.5)


def find_silhouette(image: np.ndarray, landmarks: np.ndarray) -> Silhouette | None:
    box = face_box(landmarks)
    window = replace(box, size=box.size * _MARGIN)
    person = networks.segment_person(image, window) > 0.5
    inside, outside = (
        np.minimum(cv2.distanceTransform(part.view(np.uint8), cv2.DIST_L2, 5), len(person))
        for part in (person, ~person)
    )
    distance = blur(np.where(person, inside - 0.5, 0.5 - outside), 0.7) * window.size / len(person)
    silhouette = Silhouette(window, distance)
    return silhouette if np.mean(silhouette.inset(landmarks) > 0) >= _SHARE_ON_PERSON else None
