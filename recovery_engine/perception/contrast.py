"""Grey pictures of a face that depend little on its light."""

import numpy as np

from recovery_engine.geometry.fields import blur, extend, ramp
from recovery_engine.geometry.window import Window
from recovery_engine.model.colour import LUMA

# Shading is wider than this, as a share of the picture, and features are narrower.
_SHADING = 0.04
# Added to grey levels before their logarithm, and to the local contrast, so that noise is not amplified.
_BLACK, _FLAT = 12.0, 0.04


def log_grey(rgb: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """In which light adds and does not multiply. What has no weight is replaced by its surroundings."""
    return extend(np.log(rgb.astype(np.float32) @ LUMA + _BLACK)[..., None], np.minimum(4 * weight, 1))[
        ..., 0
    ]


def evened(grey: np.ndarray) -> np.ndarray:
    """A `log_grey` picture without its shading, and with a contrast of about 1 wherever it has features."""
    detail = grey - blur(grey, _SHADING * len(grey))
    return detail / np.sqrt(blur(detail**2, 2 * _SHADING * len(grey)) + _FLAT**2)


def seen_in(window: Window, shape: tuple[int, ...], mask: np.ndarray | None, side: int) -> np.ndarray:
    """(side, side) weights: 1 in the photo, and 0 beyond it and wherever the mask touches a pixel."""
    shown = np.full(shape[:2], 255, np.uint8) if mask is None else ~mask * np.uint8(255)
    return ramp(window.cut(shown, side).astype(np.float32), 200, 250)
