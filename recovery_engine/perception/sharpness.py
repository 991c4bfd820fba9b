"""How crisp a face is, whatever its contrast."""

import cv2
import numpy as np

from recovery_engine.geometry.window import Window

SIDE = 128
_LEAST_SIDE = 24
_FINE, _COARSE = 0.8, 2.4
_DIRECTIONS = np.radians([0, 45, 90, 135])


def sharpness(image: np.ndarray, box: Window, side: int | None = None) -> float:
    """From 0 to 1: how much steeper the face's edges are at a fine scale than at a coarse one.

    It is judged at the face's own size, up to `SIDE` pixels. With one `side` for all, a larger face wins.
    """
    side = side or int(np.clip(box.size, _LEAST_SIDE, SIDE))
    grey = cv2.cvtColor(box.cut(image, side, cv2.BORDER_REPLICATE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    # The worst direction counts, as movement smears a face along one direction only.
    ratio = (_slopes(grey, _FINE) / (_slopes(grey, _COARSE) + 1e-3)).min()
    return float(np.clip((ratio - 1) / (_COARSE / _FINE - 1), 0, 1))


def _slopes(grey: np.ndarray, sigma: float) -> np.ndarray:
    """The strength of the edges in each direction. Cubes favour real edges over a sensor's noise."""
    margin = len(grey) // 8  # leaves out hair and background
    down, across = (
        each[margin:-margin, margin:-margin].ravel()
        for each in np.gradient(cv2.GaussianBlur(grey, (0, 0), sigma))
    )
    along = np.outer(np.cos(_DIRECTIONS), across) + np.outer(np.sin(_DIRECTIONS), down)
    return np.cbrt((np.abs(along) ** 3).mean(1))
