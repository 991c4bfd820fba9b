"""Detection that is quick enough for video: now and then in a whole frame, and else around a known face."""

import contextlib
from collections.abc import Iterable

import numpy as np

from recovery_engine.errors import NoFaceError
from recovery_engine.geometry.window import Window
from recovery_engine.perception import networks
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.tracks import apart

SAME_FACE = 0.4
STARTING_SCORE = 0.6
"""A face that is being followed already needs less."""
# YuNet takes multiples of 32 pixels, and is at its best on a face of 30 or more.
NEAR_SIDE, _NEAR_BOXES = 96, 2.8
_MEDIAPIPES_BOXES = 5.0
_LOWEST_SCORE = 0.4


def faces_in_frame(image: np.ndarray) -> list[Detection]:
    """At the frame's own size, for small faces, and at YuNet's usual one, for large faces and tiny frames."""
    if not networks.has_yunet():
        from recovery_engine.perception.detection import find_faces  # a second to import

        with contextlib.suppress(NoFaceError):
            return find_faces(image)
        return []
    height, width = image.shape[:2]
    boxes = networks.detect_degraded(image, Window((width - 1) / 2, (height - 1) / 2, max(height, width)))
    if max(height, width) > networks.YUNET_SIDE:
        for row in networks.run_yunet(image).astype(float):
            corner, size, *points = row[:14].reshape(7, 2)
            roll = networks.roll_of(points[0], points[1], np.mean(points[3:], 0))
            x, y = corner + size / 2 - 0.5
            boxes.append(Detection(x, y, size.mean(), roll, row[14]))
    return merged(box for box in boxes if 0 <= box.x < width and 0 <= box.y < height)


def faces_near(image: np.ndarray, box: Window) -> list[Detection]:
    upright = 90 * round(box.roll / 90)
    if not networks.has_yunet():
        return merged(networks.detect(image, Window(box.x, box.y, box.size * _MEDIAPIPES_BOXES, upright)))
    window = Window(box.x, box.y, box.size * _NEAR_BOXES, upright)
    return merged(found for found, _ in networks.detect_with_points(image, window, NEAR_SIDE))


def merged(boxes: Iterable[Detection]) -> list[Detection]:
    """The best box of each face."""
    kept: list[Detection] = []
    for box in sorted(boxes, key=lambda box: -box.score):
        if box.score >= _LOWEST_SCORE and all(apart(box, better) > SAME_FACE for better in kept):
            kept.append(box)
    return kept
