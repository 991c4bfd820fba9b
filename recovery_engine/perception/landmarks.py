"""The 468 landmarks of a face whose box is known."""

from dataclasses import replace

import numpy as np

from recovery_engine.geometry.window import Window
from recovery_engine.model import schemes
from recovery_engine.perception import networks

_MARGIN = 1.5  # the framing that the network was trained on
# Averaging over slightly different framings steadies the points: (zoom, degrees of roll).
_FRAMINGS = ((0.93, 5), (1.07, -5), (0.96, -3), (1.04, 3))


def landmark_window(box: Window) -> Window:
    return Window(box.x, box.y, box.size * _MARGIN, box.roll)


def box_around(points: np.ndarray, roll: float) -> Window:
    """The square, turned by `roll`, that bounds (n, 2) points."""
    turned = (points @ [1, 1j]) * np.exp(1j * np.radians(roll))
    low, high = complex(turned.real.min(), turned.imag.min()), complex(turned.real.max(), turned.imag.max())
    centre = (low + high) / 2 * np.exp(-1j * np.radians(roll))
    return Window(float(centre.real), float(centre.imag), max((high - low).real, (high - low).imag), roll)


def find_landmarks(image: np.ndarray, box: Window) -> tuple[np.ndarray, float]:
    """(468, 2) photo pixels, and the network's confidence in them, 0 to 1."""
    window = landmark_window(box)
    points, confidence = networks.locate_landmarks(image, window)
    for _ in range(2):
        # Where the network has lost the face, following its points would only drift further off.
        if confidence > 0.5:
            window = landmark_window(face_box(points))
            points, confidence = networks.locate_landmarks(image, window)
    runs = [(points, confidence)] + [
        networks.locate_landmarks(image, replace(window, size=window.size * zoom, roll=window.roll + turn))
        for zoom, turn in _FRAMINGS
    ]
    confidences = np.array([confidence for _, confidence in runs])
    return np.average([points for points, _ in runs], 0, confidences + 0.05), float(confidences.mean())


def glance(image: np.ndarray, box: Window) -> tuple[np.ndarray, float]:
    """The same as `find_landmarks` for a clear face, less steadily and in under a third of the time."""
    points = networks.locate_landmarks(image, landmark_window(box))[0]
    return networks.locate_landmarks(image, landmark_window(face_box(points)))


def face_box(points: np.ndarray, landmarks: schemes.LandmarkSet = schemes.ALL_LANDMARKS) -> Window:
    right_eye, left_eye = schemes.eye_centres(points, landmarks)
    mouth = points[landmarks.find(schemes.INNER_LIPS)].mean(0)
    return box_around(points, networks.roll_of(right_eye, left_eye, mouth))
