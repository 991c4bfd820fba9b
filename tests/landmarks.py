import functools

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
