"""Makes a new crop of an example each time: framed, covered, lit and sensed differently."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, resize, sample
from recovery_engine.perception.keypoints import CROP
from recovery_engine.research.training import occluders
from recovery_engine.research.training.keypoints.examples import PX_PER_MM, SIDE, Example

_CROP_MM = (175.0, 290.0)
# Crops that hold no face teach the network to say so.
_SHARE_WITHOUT_FACE = 0.03
_DRAWINGS = (
    (occluders.beard, 0.04), (occluders.face_mask, 0.08), (occluders.sunglasses, 0.09),
    (occluders.hand, 0.06), (occluders.thing, 0.1), (occluders.shadow, 0.12),
)  # fmt: skip


class Crop(NamedTuple):
    picture: np.ndarray
    points: np.ndarray
    """From 0 to 1 across the picture."""
    visible: np.ndarray
    trust: np.ndarray


def crop_of(
    example: Example, backdrops: Sequence[np.ndarray], mirror: np.ndarray, rng: np.random.Generator
) -> Crop:
    # Most crops are framed by an earlier look, and some only by the detector.
    roughness = 1.0 if rng.random() < 0.4 else 0.35
    size = np.exp(rng.uniform(*np.log(_CROP_MM))) * PX_PER_MM
    centre = (SIDE - 1) / 2 + rng.normal(0, 24 * PX_PER_MM * roughness, 2)
    matrix = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 19 * roughness), CROP / size)
    matrix[:, 2] = matrix[:, 2] + (CROP - 1) / 2 - centre
    layers = cv2.warpAffine(example.picture, matrix, (CROP, CROP), borderMode=cv2.BORDER_REPLICATE)
    points, landmarks = (
        each @ matrix[:, :2].T + matrix[:, 2] for each in (example.points, example.landmarks)
    )
    visible, trust, backdrop = example.visible, example.trust, _backdrop(backdrops, rng)
    picture = layers[..., :3] + (1 - layers[..., 3:] / np.float32(255)) * backdrop
    if rng.random() < _SHARE_WITHOUT_FACE:
        picture, visible, trust = backdrop, visible & False, trust * 0

    canvas = occluders.Canvas(picture, landmarks, backdrop[::-1], rng)
    for draw, chance in _DRAWINGS:
        if rng.random() < chance:
            draw(canvas)
    picture, hidden = _sensed(canvas.picture, rng), canvas.hidden
    if rng.random() < 0.35:  # as the engine conceals what is known to hide a face
        picture[hidden > 0.3] = 128
    if rng.random() < 0.45:  # the photo ends here
        low, high = (rng.uniform(-0.15, 0.2, (2, 2)).clip(0) * CROP).astype(int)
        beyond = np.ones((CROP, CROP), bool)
        beyond[low[0] : CROP - high[0], low[1] : CROP - high[1]] = False
        picture[beyond], hidden[beyond] = 0, 1
    points = (points + 0.5) / CROP
    inside = (np.abs(points - 0.5) < 0.5).all(1)
    visible = visible & inside & (sample(hidden, points * CROP - 0.5) < 0.5)
    if rng.random() < 0.5:
        return Crop(picture[:, ::-1], points[mirror] * [-1, 1] + [1, 0], visible[mirror], trust[mirror])
    return Crop(picture, points, visible, trust)


def _backdrop(backdrops: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    kind, level = rng.random(), rng.uniform(0, 255)
    if kind < 0.3:
        cells = rng.integers(1, 9)
        blotches = (
            level
            + rng.normal(0, rng.uniform(0, 50), (cells, cells, 1))
            + rng.normal(0, 12, (cells, cells, 3))
        )
        return resize(blotches.clip(0, 255).astype(np.float32), CROP, CROP)
    photo = np.rot90(backdrops[int(rng.integers(len(backdrops)))], int(rng.integers(4)))
    return resize(np.ascontiguousarray(photo), CROP, CROP).astype(np.float32)


def _sensed(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    gains = rng.uniform(0.55, 1.25) * rng.normal(1, 0.07, 3)
    saturation = 0 if rng.random() < 0.17 else rng.uniform(0.5, 1.25)
    colour = saturation * np.diag(gains) + (1 - saturation) * gains.mean() / 3
    picture = cv2.transform(picture.astype(np.float32), colour).clip(0, 255)
    side = int(np.exp(rng.uniform(np.log(16), np.log(CROP)))) if rng.random() < 0.25 else CROP
    if side < CROP or rng.random() < 0.2:
        picture = resize(blur(picture, rng.uniform(0.3, 0.9)), side, side)
    noise = rng.standard_normal((side, side, 1), np.float32) * np.float32(rng.exponential(2))
    curve = (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2))).astype(np.uint8)
    levels = cv2.LUT((picture + noise).clip(0, 255).astype(np.uint8), curve)
    return cv2.resize(levels, (CROP, CROP), interpolation=cv2.INTER_CUBIC)
