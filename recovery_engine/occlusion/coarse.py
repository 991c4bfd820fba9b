"""A coarser finder of what hides a face. The matchers' error rates were measured with it, so they use it."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from recovery_engine.geometry.fields import resize
from recovery_engine.model import schemes
from recovery_engine.perception.landmarks import face_box
from recovery_engine.perception.unet import UNet

_NETWORK = UNet(Path(__file__).with_name("coarse.npz"))
CROP, MARGIN = 96, 1.25
_SIDE = 2 * CROP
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
    window = replace(box, size=box.size * MARGIN)
    logits = resize(_logits(window.cut(image, CROP, cv2.BORDER_REPLICATE)), _SIDE, _SIDE)
    if logits.max() <= _SURE_LOGIT:
        return None
    face = polygon2mask(logits.shape, window.from_photo(landmarks[schemes.OUTLINE])[:, ::-1] * _SIDE)
    patches, n_patches = ndimage.label((logits > _EDGE_LOGIT) & ndimage.binary_dilation(face, iterations=30))
    sure = np.bincount(patches[face & (logits > _SURE_LOGIT)], minlength=n_patches + 1)
    hidden = (sure > _SMALLEST_SHARE * face.sum())[patches] & (patches > 0)
    if not hidden.any():
        return None
    return window.paste(ndimage.binary_dilation(hidden, iterations=_GROWTH_PX), image.shape)


def weights_sha256() -> str:
    return _NETWORK.sha256


def _logits(crop: np.ndarray) -> np.ndarray:
    return (_NETWORK(crop)[0] + _NETWORK(crop[:, ::-1])[0, :, ::-1]) / 2
