"""The texture: the model, plus the photo's own residual where it is seen and a smooth one elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, ramp, resize
from recovery_engine.model import colour
from recovery_engine.model.template import SIDE, Template
from recovery_engine.perception.annotation import Annotation
from recovery_engine.representation.observation import Observation, photo_at
from recovery_engine.representation.recovery import Recovery
from recovery_engine.texturing.mirroring import grain, mirror_weight, without_marks
from recovery_engine.texturing.provenance import Provenance, trace

_SIDES = (512, 1024, 2048)
# The Gaussian that best stands for a square pixel and bicubic enlargement, in pixels.
_PIXEL_BLUR = 0.4


@dataclass(frozen=True)
class Surface:
    atlas: np.ndarray
    """(side, side, 3) uint8, on the template's UVs."""
    provenance: Provenance


def texture(
    images: Sequence[np.ndarray],
    annotations: Sequence[Annotation],
    observations: Sequence[Observation],
    recovery: Recovery,
    template: Template,
) -> Surface:
    finest = max(view.resolution for view in observations)
    side = next((side for side in _SIDES if side >= SIDE * finest), _SIDES[-1])
    fitted = colour.to_rgb(template.to_picture(recovery.colour))
    model = cv2.resize(fitted, (side, side), interpolation=cv2.INTER_CUBIC)

    residual, votes = np.zeros_like(model), np.full((side, side, 1), 1e-12, np.float32)
    for image, annotation, view in zip(images, annotations, observations, strict=True):
        places = resize(template.to_picture(view.projected[:, :2]), side, side)
        photo = photo_at(image, annotation, places, side / SIDE / view.resolution)
        vote = resize(template.to_picture((view.seen * view.resolution / finest) ** 4), side, side)[..., None]
        residual += vote * (photo - _as_the_sensor_sees(model, view.resolution))
        votes += vote
    residual /= votes

    seen = _feathered(np.max([view.seen for view in observations], axis=0), template)
    mirrored = mirror_weight(seen, template)
    own = resize(template.to_picture(seen), side, side)[..., None]
    atlas = model + own * residual + (1 - own) * _fill(residual, fitted, seen, mirrored, template)
    provenance = trace(seen, mirrored, finest, recovery.vertices, template)
    return Surface(atlas.round().clip(0, 255).astype(np.uint8), provenance)


def _as_the_sensor_sees(model: np.ndarray, resolution: float) -> np.ndarray:
    """Against this the residual holds nothing finer than a pixel, so the model's own detail is left to show."""
    cells = _PIXEL_BLUR * np.sqrt(max(resolution**-2 - 1, 0))
    return blur(model, cells * len(model) / SIDE) if cells else model


def _feathered(seen: np.ndarray, template: Template) -> np.ndarray:
    """Softer edges, made by giving up a little of what is seen and never by taking what is not."""
    return np.minimum(ramp(seen, 0, 0.8), ramp(template.blur(seen, 1.5), 0.2, 0.8))


def _fill(
    residual: np.ndarray, fitted: np.ndarray, seen: np.ndarray, mirrored: np.ndarray, template: Template
) -> np.ndarray:
    """A residual for the whole atlas: the other side's where that is seen, levelled to meet this side's."""
    side = len(residual)
    coarse = template.extend(template.from_picture(resize(residual, SIDE, SIDE)), seen)
    plain = without_marks(coarse, template)
    borrowed = template.extend(plain[template.mirror], mirrored)
    level = template.extend(template.blur(plain - borrowed, 1.0), seen)
    skin = grain(residual, resize(template.to_picture(plain), side, side), fitted)[:, ::-1]
    layers = resize(template.to_picture(np.c_[borrowed + level, mirrored]), side, side)
    return layers[..., :3] + layers[..., 3:] * skin
