"""Finds what hides a face: a mask, sunglasses, a hand, hair."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from recovery_engine.geometry.fields import resize
from recovery_engine.model import schemes
from recovery_engine.occlusion import network
from recovery_engine.perception.landmarks import face_box

_SIDE = 2 * network.SIDE
# A patch counts if the network is sure of this share of the face. Anything smaller may be a mark.
_SURE_LOGIT, _SMALLEST_SHARE = 1.5, 0.04
# Its edge is then drawn generously, since a sliver of cloth that is left spoils the whole fill.
_EDGE_LOGIT, _GROWTH_PX = -0.5, 3
_SMALLEST_FACE_PX = 24


def find_occlusion(image: np.ndarray, landmarks: np.ndarray) -> np.ndarray | None:
    """An (h, w) mask for the face with these 468 landmarks, or None if it is bare."""
    box = face_box(landmarks)
    if box.size < _SMALLEST_FACE_PX:
        return None
    window = replace(box, size=box.size * network.MARGIN)
    logits = resize(
        network.hidden_logits(window.cut(image, network.SIDE, cv2.BORDER_REPLICATE)), _SIDE, _SIDE
    )
    if logits.max() <= _SURE_LOGIT:
        return None
    face = polygon2mask(logits.shape, window.from_photo(landmarks[schemes.OUTLINE])[:, ::-1] * _SIDE)
    patches, n_patches = ndimage.label((logits > _EDGE_LOGIT) & ndimage.binary_dilation(face, iterations=30))
    sure = np.bincount(patches[face & (logits > _SURE_LOGIT)], minlength=n_patches + 1)
    hidden = (sure > _SMALLEST_SHARE * face.sum())[patches] & (patches > 0)
    if not hidden.any():
        return None
    return window.paste(ndimage.binary_dilation(hidden, iterations=_GROWTH_PX), image.shape)
