"""What a photo offers of one face, measured before anything is recovered."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.draw import polygon2mask

from recovery_engine.errors import InputError
from recovery_engine.fitting.landmarks import fit
from recovery_engine.geometry.window import Window
from recovery_engine.model import schemes
from recovery_engine.model.shape import ShapeModel
from recovery_engine.occlusion.automatic import find_occlusion
from recovery_engine.perception.annotation import Annotation, annotate
from recovery_engine.perception.landmarks import face_box
from recovery_engine.perception.sharpness import sharpness

_SIDE = 96
_MARGIN = 1.3
_BURNT = 250


@dataclass(frozen=True)
class Quality:
    eye_distance_px: float
    yaw: float | None
    pitch: float | None
    """Degrees. None where too little of the face is seen to tell."""
    sharpness: float
    """0 to 1."""
    highlights: float
    """0 to 1: the brightest hundredth of the head. Unlike the mean, it says little about the skin's tone."""
    burnt_share: float
    hidden_share: float
    """Of the face's outline: behind something, or beyond the frame."""
    is_uncertain: bool
    """The landmark network doubts that it saw a face."""


def measure_quality(image: np.ndarray, box: Window, model: ShapeModel) -> Quality:
    annotation = annotate(image, box)
    face = box if annotation.is_uncertain else face_box(annotation.points)
    head = Window(face.x, face.y, face.size * _MARGIN, face.roll)
    outline = polygon2mask(
        (_SIDE, _SIDE), head.from_photo(annotation.points[schemes.OUTLINE])[:, ::-1] * _SIDE
    )
    mask = find_occlusion(image, annotation.points)
    clear = np.ones(image.shape[:2], bool) if mask is None else ~mask
    seen = outline & (head.cut(clear.view(np.uint8) * np.uint8(255), _SIDE) > 127)
    pixels = head.cut(image, _SIDE)
    burnt = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) >= _BURNT
    yaw, pitch = _pose(annotation, model)
    return Quality(
        eye_distance_px=round(schemes.eye_distance(annotation.points), 1),
        yaw=yaw,
        pitch=pitch,
        sharpness=round(sharpness(image, face), 3),
        highlights=round(float(np.percentile(pixels.max(2)[outline], 99)) / 255, 3) if outline.any() else 0,
        burnt_share=round(float((burnt & seen).sum() / max(seen.sum(), 1)), 3),
        hidden_share=round(1 - float(seen.sum() / max(outline.sum(), 1)), 3),
        is_uncertain=annotation.is_uncertain,
    )


def _pose(annotation: Annotation, model: ShapeModel) -> tuple[float | None, float | None]:
    try:
        camera = fit([annotation], model).views[0].camera
    except InputError:
        return None, None
    return round(float(camera.yaw), 1), round(float(camera.pitch), 1)
