"""The peer of the matchers: YuNet and SFace alone, put together as OpenCV's manual shows."""

import numpy as np

from recovery_engine.errors import NoFaceError
from recovery_engine.geometry.window import Window
from recovery_engine.inputs import View, read_source
from recovery_engine.matching.interface import Matcher
from recovery_engine.perception import crops, networks
from recovery_engine.perception.face_network import required_network


def stock_template(_: Matcher | None, view: View) -> np.ndarray:
    """Of the most central face. The first argument makes it a reading for `Reader.each`."""
    image = read_source(view.source)[0].pixels
    frame = Window((image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2, max(image.shape[:2]))
    if not (found := networks.detect_with_points(image, frame)):
        raise NoFaceError("The stock matcher finds no face.")
    points = min(found, key=lambda face: np.hypot(face[0].x - frame.x, face[0].y - frame.y))[1]
    points = points + frame.size / networks.YUNET_SIDE / 2  # the manual takes them for the centres of pixels
    return required_network()(crops.aligned_window(points).cut(image, crops.SIDE))
