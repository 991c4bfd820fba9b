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
    """(468, 2) photo pixels, and the network's belief in them, 0 to 1."""
    window = landmark_window(box)
    points, belief = networks.locate_landmarks(image, window)
    for _ in range(2):
        # Where the network has lost the face, following its points would only drift further off.
        if belief > 0.5:
            window = landmark_window(face_box(points))
            points, belief = networks.locate_landmarks(image, window)
    runs = [(points, belief)] + [
        networks.locate_landmarks(image, replace(window, size=window.size * zoom, roll=window.roll + turn))
        for zoom, turn in _FRAMINGS
    ]
    beliefs = np.array([belief for _, belief in runs])
    return np.average([points for points, _ in runs], 0, beliefs + 0.05), float(beliefs.mean())


def glance(image: np.ndarray, box: Window) -> tuple[np.ndarray, float]:
    """The same as `find_landmarks` for a clear face, less steadily and in under a third of the time."""
    points = networks.locate_landmarks(image, landmark_window(box))[0]
    return networks.locate_landmarks(image, landmark_window(face_box(points)))


def face_box(points: np.ndarray) -> Window:
    """The box of a face's 468 landmarks."""
    right_eye, left_eye = schemes.eye_centres(points)
    return box_around(points, networks.roll_of(right_eye, left_eye, points[schemes.INNER_LIPS].mean(0)))
