"""Grows a few strokes into a mask, by graph cut."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from recovery_engine.errors import InputError
from recovery_engine.geometry.window import Window
from recovery_engine.io.sidecars import FACE, HIDDEN
from recovery_engine.model import schemes
from recovery_engine.perception.landmarks import face_box

_SIDE, _MARGIN, _ITERATIONS = 256, 1.5, 4
# The first guess is that the occluder reaches this far from a stroke, in pixels of the crop.
_REACH_PX = 10


def grow_scribbles(
    image: np.ndarray, landmarks: np.ndarray, scribbles: np.ndarray, found: np.ndarray | None
) -> np.ndarray:
    """An (h, w) mask from (h, w) strokes on the face with these 468 landmarks.

    The strokes add to a `found` mask. A patch of it that a face stroke crosses is dropped.
    """
    box = face_box(landmarks)
    window = replace(box, size=box.size * _MARGIN)
    hidden, shown = (_strokes(window, scribbles == kind) for kind in (HIDDEN, FACE))
    if not hidden.any():
        raise InputError("The scribbles have no stroke over a hidden part of this face.")
    trusted = np.zeros_like(hidden)
    if found is not None:
        patches, _ = ndimage.label(_strokes(window, found))
        # Its edge was drawn generously, and would teach the cut that skin is hidden too.
        trusted = (patches > 0) & ~np.isin(
            patches, patches[shown & ndimage.binary_erosion(patches, iterations=6)]
        )
        hidden |= ndimage.binary_erosion(trusted, iterations=8)
    labels = np.full((_SIDE, _SIDE), cv2.GC_PR_BGD, np.uint8)
    labels[ndimage.distance_transform_edt(~hidden) < _REACH_PX] = cv2.GC_PR_FGD
    # Only the face and what lies close around it is in question.
    face = polygon2mask(labels.shape, window.from_photo(landmarks[schemes.OUTLINE])[:, ::-1] * _SIDE)
    labels[shown | ~ndimage.binary_dilation(face, iterations=30)] = cv2.GC_BGD
    labels[hidden] = cv2.GC_FGD
    if (labels == cv2.GC_BGD).sum() < 100:
        raise InputError("The scribbles hide everything. Leave the visible part of the face unmarked.")
    cv2.setRNGSeed(0)  # GrabCut starts its colour models at random.
    crop = window.cut(image, _SIDE, cv2.BORDER_REPLICATE)
    cv2.grabCut(
        crop, labels, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), _ITERATIONS, cv2.GC_INIT_WITH_MASK
    )
    cut = ndimage.binary_propagation(hidden, mask=np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)))
    grown = ndimage.binary_dilation(ndimage.binary_fill_holes(cut), iterations=2) | trusted
    return (window.paste(grown, image.shape) | (scribbles == HIDDEN)) & (scribbles != FACE)


def _strokes(window: Window, pixels: np.ndarray) -> np.ndarray:
    return window.cut(pixels.view(np.uint8) * np.uint8(255), _SIDE) > 32
