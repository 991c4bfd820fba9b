import functools

import cv2
import numpy as np
import skimage.data

from recovery_engine.model import schemes
from recovery_engine.perception.detection import find_faces
from recovery_engine.perception.landmarks import find_landmarks


@functools.cache
def portrait_face():
    """The box and the 68 points that the networks find in the public-domain portrait."""
    image = skimage.data.astronaut()
    box = find_faces(image)[0]
    points = find_landmarks(image, box)[0][schemes.IBUG].astype(float).round(2)
    points.flags.writeable = False
    return box, points


def in_spectacles():
    """The portrait with dark frames drawn on it, and where they lie."""
    image, eyes = skimage.data.astronaut(), portrait_face()[1][36:48].reshape(2, 6, 2).mean(1).astype(int)
    frames = cv2.line(
        np.zeros(image.shape[:2], np.uint8), *np.add(eyes, [[16, -3], [-16, -3]]).tolist(), 1, 2
    )
    for eye in eyes.tolist():
        cv2.ellipse(frames, eye, (17, 12), 0, 0, 360, 1, 2)
    image[frames > 0] = 25, 20, 20
    return image, frames > 0
