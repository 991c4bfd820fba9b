"""The small picture in which landmarks are sought without a network. Three points of the face frame it."""

from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.geometry.window import Window
from recovery_engine.perception.contrast import evened, log_grey, seen_in

SIDE = 64
THREE_POINTS = [36, 45, 8]
"""Among iBUG's: the outer corners of the right and the left eye, and the chin."""

_PLACES = np.array([0.29 + 0.33j, 0.71 + 0.33j, 0.5 + 0.87j])


@dataclass(frozen=True)
class Framed:
    window: Window
    grey: np.ndarray
    weight: np.ndarray
    """0 where the photo is hidden or has ended."""

    def from_photo(self, points: np.ndarray) -> np.ndarray:
        return self.window.from_photo(points) * SIDE - 0.5

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return self.window.to_photo((points + 0.5) / SIDE)


def framed(image: np.ndarray, mask: np.ndarray | None, three_points: np.ndarray) -> Framed:
    turn, shift = np.linalg.lstsq(np.c_[_PLACES - (0.5 + 0.5j), np.ones(3)], three_points @ [1, 1j])[0]
    window = Window(shift.real, shift.imag, abs(turn), -float(np.angle(turn, deg=True)))
    weight = seen_in(window, image.shape, mask, SIDE)
    return Framed(window, evened(log_grey(window.cut(image, SIDE, cv2.BORDER_REPLICATE), weight)), weight)
