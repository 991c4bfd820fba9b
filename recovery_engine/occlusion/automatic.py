"""Finds what hides a face: a mask, glasses, a hand, hair, a microphone."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from recovery_engine.geometry.fields import resize, sample
from recovery_engine.geometry.window import Window
from recovery_engine.model import schemes
from recovery_engine.occlusion import network
from recovery_engine.perception.landmarks import face_box

_SIDE = 2 * network.SIDE
# A patch counts if the network is sure of this share of the face. Anything smaller may be a mark.
_SURE_LOGIT, _SMALLEST_SHARE = 1.0, 0.02
# Hair on the forehead is mostly the hairline, which is part of the likeness.
_FOREHEAD_WEIGHT = 0.2
# Its edge is then drawn generously, since a sliver of cloth that is left spoils the whole fill.
_EDGE_LOGIT, _REACH_PX, _GROWTH_PX = -1.5, 24, 3
# But not that of a thin frame, or the eye within it would be lost.
_THIN_LOGIT, _BROAD_PX = 0.0, 14
_SMALLEST_FACE_PX = 20
# Below this a frame and the eye share their pixels.
_SMALLEST_WITH_FRAMES_PX = 60


def find_occlusion(image: np.ndarray, landmarks: np.ndarray) -> np.ndarray | None:
    """An (h, w) mask for the face with these 468 landmarks, or None if it is bare."""
    if (size := face_box(landmarks).size) < _SMALLEST_FACE_PX:
        return None
    window = network.window_around(landmarks)
    crop = window.cut(image, network.SIDE, cv2.BORDER_REPLICATE)
    if (logits := network.NETWORK.of_picture(crop)).max() <= 0:
        return None
    logits = resize((logits + network.NETWORK.of_picture(crop[:, ::-1])[:, ::-1]) / 2, _SIDE, _SIDE)
    points = window.from_photo(landmarks) * _SIDE - 0.5
    if not (likely := _sure_patches(logits, points)).any():
        return None
    hidden = likely * (logits > _THIN_LOGIT)
    broad = cv2.dilate(likely & _near_broad_parts(hidden), _disc(_GROWTH_PX))
    sees_eyes = sample(logits, schemes.eye_centres(points)).max() < _SURE_LOGIT
    hidden = broad if size < _SMALLEST_WITH_FRAMES_PX and sees_eyes else hidden | broad
    return window.paste(hidden > 0, image.shape) if hidden.any() else None


def without_frames(mask: np.ndarray, face: Window) -> np.ndarray:
    """A found mask less what is thin. A matcher reads a face better with its spectacles than without."""
    window = replace(face, size=face.size * network.MARGIN)
    near = _near_broad_parts((window.cut(mask.view(np.uint8) * np.uint8(255), _SIDE) > 190).view(np.uint8))
    return mask & ~window.paste(near == 0, mask.shape) & near.any()


def _near_broad_parts(hidden: np.ndarray) -> np.ndarray:
    return cv2.dilate(cv2.morphologyEx(hidden, cv2.MORPH_OPEN, _disc(_BROAD_PX)), _disc(_REACH_PX))


def _sure_patches(logits: np.ndarray, points: np.ndarray) -> np.ndarray:
    hull = cv2.convexHull(points.round().astype(np.int32))
    face = cv2.fillPoly(np.zeros(logits.shape, np.uint8), [hull], 1).astype(np.float32)
    area = face.sum()
    face[: max(round(points[schemes.BROW_TOPS, 1].min()), 0)] *= _FOREHEAD_WEIGHT
    likely = (logits > _EDGE_LOGIT).view(np.uint8)
    # A frame or a strap is found in pieces.
    patches, _ = ndimage.label(cv2.dilate(likely, _disc(4)))
    sure = np.bincount(patches.ravel(), (face * (logits > _SURE_LOGIT)).ravel())
    return likely * (sure > _SMALLEST_SHARE * area)[patches]


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
