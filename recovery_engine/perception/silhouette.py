"""Where the person ends and the background begins."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, extend, ramp, resize, sample
from recovery_engine.geometry.window import Window
from recovery_engine.perception import networks
from recovery_engine.perception.landmarks import face_box

_MARGIN = 2.0
# If fewer of the landmarks than this lie on the person, the network has missed them.
_SHARE_ON_PERSON = 0.6
_HEAD_CENTRE, _HEAD_MM = np.array([[0.0, 0.0, -40.0]]), 330.0
_MATTE_ZOOM, _BAND_PX = 3, 9
_CONTRAST_LEVELS = (15.0, 45.0)
_PERSON_SHARE = 0.5


@dataclass(frozen=True)
class Silhouette:
    window: Window
    distance: np.ndarray
    """A square map of the window: photo pixels to the person's edge, negative in the background."""

    def inset(self, points: np.ndarray) -> np.ndarray:
        """That distance at (n, 2) photo points."""
        return sample(self.distance, self.window.from_photo(points) * len(self.distance) - 0.5)


def find_silhouette(
    image: np.ndarray, landmarks: np.ndarray, head: Camera | None = None
) -> Silhouette | None:
    """With the camera of a turned `head`, it takes in the back of the head and hugs the profile."""
    box = face_box(landmarks)
    window = replace(box, size=box.size * _MARGIN)
    if head:
        x, y = head.project(_HEAD_CENTRE)[0, :2].tolist()
        window = Window(x, y, _HEAD_MM * head.scale, head.roll)
    chance = networks.segment_person(image, window)
    person = _matted(image, window, chance) if head else chance > 0.5
    inside, outside = (
        np.minimum(cv2.distanceTransform(part.view(np.uint8), cv2.DIST_L2, 5), len(person))
        for part in (person, ~person)
    )
    distance = blur(np.where(person, inside - 0.5, 0.5 - outside), 0.7) * window.size / len(person)
    silhouette = Silhouette(window, distance)
    return silhouette if np.mean(silhouette.inset(landmarks) > 0) >= _SHARE_ON_PERSON else None


def _matted(image: np.ndarray, window: Window, chance: np.ndarray) -> np.ndarray:
    """The network rounds off lips and nostrils. Near its edge, a pixel goes by its colour."""
    side, band = len(chance), np.ones((_BAND_PX,) * 2, np.uint8)
    picture = window.cut(image, _MATTE_ZOOM * side, cv2.BORDER_REPLICATE).astype(np.float32)
    small, person = resize(picture, side, side), (chance > 0.5).view(np.uint8)
    inside, outside = cv2.erode(person, band), cv2.erode(1 - person, band)
    back = extend(small, outside)
    contrast = extend(small, inside) - back
    strength = (contrast**2).sum(2)
    slope = contrast / (strength[..., None] + 1)
    trust = ramp(np.sqrt(strength), *_CONTRAST_LEVELS) * (1 - inside - outside)
    # The share of person in a pixel is linear in its colour, and the line changes slowly along the edge.
    offset = trust * -(slope * back).sum(2) + (1 - trust) * chance
    line = resize(
        np.dstack([slope * trust[..., None], offset]).astype(np.float32), len(picture), len(picture)
    )
    return blur(np.einsum("ijc,ijc->ij", picture, line[..., :3]) + line[..., 3], 0.8) > _PERSON_SHARE
