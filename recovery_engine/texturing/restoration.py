"""The recovered face, blended back into its photo."""

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, extend, ramp, resize
from recovery_engine.model.topology import Topology
from recovery_engine.representation.observation import Observation
from recovery_engine.texturing.projection import draw

MAX_PIXELS = 16_000_000
_CONTEXT_PX = 16
# Skin that bleeds outwards would blur the jaw away, so it counts for little.
_SKIN_SHARE = 0.1


def enlargement(shape: tuple[int, ...], resolution: float) -> int:
    """The whole factor that gives the face about a pixel to a vertex, within the limit of size."""
    return max(1, min(round(1 / resolution), int(np.sqrt(MAX_PIXELS / (shape[0] * shape[1])))))


def restore(
    image: np.ndarray, mask: np.ndarray | None, view: Observation, atlas: np.ndarray, topology: Topology
) -> np.ndarray:
    """The photo, with the face drawn over its hidden area, and over all of it where it has been enlarged."""
    factor = enlargement(image.shape, view.sight.resolution)
    if mask is not None and factor > 1:  # or enlarging would spread the occluder's colour
        image = cv2.inpaint(
            cv2.copyTo(image, (~mask).view(np.uint8)), mask.view(np.uint8), 1, cv2.INPAINT_TELEA
        )
    restored = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
    drawing = draw(atlas, view, image.shape, factor, topology)
    cell, region = view.sight.resolution * factor, drawing.enlarged_region(factor)
    inside = ramp(blur(drawing.covered.astype(np.float32), 0.7 * cell), 0.5, 1) * drawing.covered
    opacity = ramp(drawing.seen, 0, 0.6) * (factor > 1)
    if mask is not None:
        hidden = resize(mask.astype(np.float32), *restored.shape[1::-1]) if factor > 1 else mask
        hidden = grown(hidden > 0)
        opacity = np.maximum(opacity, ramp(blur(hidden[region].astype(np.float32), 0.7 * cell), 0.1, 0.5))
        _smooth_over(restored, hidden, region, drawing.covered)
    restored[region] = (
        restored[region] + (opacity * inside)[..., None] * (drawing.face - restored[region])
    ).round()
    return restored


def grown(hidden: np.ndarray) -> np.ndarray:
    """A pixel beside the mask may be part occluder."""
    return cv2.dilate(hidden.view(np.uint8), np.ones((3, 3), np.uint8)) > 0


def _smooth_over(
    picture: np.ndarray, hidden: np.ndarray, region: tuple[slice, slice], face: np.ndarray
) -> None:
    """Beyond the face's outline nothing is known, so there the hidden area is a blur of the surroundings."""
    known = (~hidden).astype(np.float32)
    known[region][face] *= _SKIN_SHARE
    x, y, width, height = cv2.boundingRect(hidden.view(np.uint8))
    around = np.s_[
        max(y - _CONTEXT_PX, 0) : y + height + _CONTEXT_PX, max(x - _CONTEXT_PX, 0) : x + width + _CONTEXT_PX
    ]
    picture[hidden] = extend(picture[around], known[around])[hidden[around]].round()
