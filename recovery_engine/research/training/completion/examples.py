"""A training face as a poor photo shows it, and as it is."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from recovery_engine.geometry.fields import blur, resize
from recovery_engine.geometry.window import Window
from recovery_engine.model import schemes
from recovery_engine.perception import crops
from recovery_engine.representation import completion
from recovery_engine.research.training.completion.masks import random_mask
from recovery_engine.research.training.portraits import SIDE, Cover, Portrait

_SMALL, _SMALL_AND_HIDDEN = 0.36, 0.1
_EYE_PX, _EYE_PX_WHEN_HIDDEN = (5, 14), (9, 24)
_STRAY_PX, _TOGETHER_PX = (0.3, 2.0), 22
_WEIGHT = np.where(completion.FACE, 1, 0.2).astype(np.float32)
_RAMP = np.linspace(-1, 1, SIDE, dtype=np.float32)


class Example(NamedTuple):
    """Each is (channels, rows, columns)."""

    layers: np.ndarray
    unit: np.ndarray
    picture: np.ndarray
    truth: np.ndarray
    drawn: np.ndarray
    """How far each pixel is the network's to draw."""
    weight: np.ndarray


class PoorPhoto(NamedTuple):
    image: np.ndarray
    mask: np.ndarray
    frame: Window
    """Where it lies in the portrait."""
    sharp: np.ndarray
    """The portrait in the same light."""


def poor_photo(portrait: Portrait, rng: np.random.Generator) -> PoorPhoto:
    kind, middle = rng.random(), (SIDE - 1) / 2
    lit, inside = _relit(cv2.cvtColor(portrait.picture, cv2.COLOR_RGBA2RGB), rng), portrait.picture[..., 3]
    sharp, mask = cv2.merge([lit, inside]), inside < 250
    if kind > _SMALL:
        mask |= random_mask(portrait.points, SIDE, portrait.cover is not Cover.NONE, rng)
    if kind > _SMALL + _SMALL_AND_HIDDEN:
        return PoorPhoto(lit, mask, Window(middle, middle, SIDE), sharp)
    eye_px = np.exp(rng.uniform(*np.log(_EYE_PX_WHEN_HIDDEN if kind > _SMALL else _EYE_PX)))
    eye_px *= rng.uniform(1, 2.3) if rng.random() < 0.15 else 1
    side = min(round(SIDE * eye_px / crops.eye_pixels(portrait.window)), SIDE * 2 // 3)
    x, y = middle + rng.uniform(-4, 4, 2)
    frame = Window(x, y, SIDE, rng.normal(0, 7))
    turned = frame.cut(cv2.merge([lit, mask * np.uint8(255)]), SIDE, cv2.BORDER_REPLICATE)
    return PoorPhoto(
        _sensed(cv2.cvtColor(turned, cv2.COLOR_RGBA2RGB), side, rng),
        resize(turned[..., 3], side, side) > 50,
        frame,
        sharp,
    )


def example(portrait: Portrait, rng: np.random.Generator) -> Example:
    photo, points = poor_photo(portrait, rng), portrait.points[schemes.IBUG]
    side = len(photo.image)
    own = photo.frame.from_photo(points) * side - 0.5
    columns, rows = own.round().clip(0, side - 1).astype(int).T
    # Landmarks stray by a share of a pixel, and further where they are hidden. Neighbours stray together.
    sigma = np.where(photo.mask[rows, columns], rng.uniform(*_STRAY_PX), 0.5)[:, None] * side / SIDE + 0.25
    nearness = np.exp(-cdist(points, points, "sqeuclidean") / _TOGETHER_PX**2) + 0.1
    strays = nearness @ rng.normal(0, 1, own.shape) / np.linalg.norm(nearness, axis=1, keepdims=True)
    return _example_at(photo, own + sigma * strays, bool(rng.random() < 0.5))


def _example_at(photo: PoorPhoto, points: np.ndarray, mirrored: bool) -> Example:
    seen, side = completion.Measurements.of(photo.image, photo.mask, points), len(photo.image)
    window = completion.window_around(points)
    x, y = photo.frame.to_photo((np.array([window.x, window.y]) + 0.5) / side).tolist()
    place = replace(window, x=x, y=y, size=window.size * SIDE / side, roll=window.roll + photo.frame.roll)
    *truth, inside = cv2.split(place.cut(photo.sharp, completion.SIDE))
    drawn = seen.drawn[None] * (inside > 250)
    (layers, unit), picture = seen.network_input(), np.stack(cv2.split(seen.picture))
    parts = layers, np.full((1, 1, 1), unit), picture, np.stack(truth), drawn, drawn * _WEIGHT
    return Example(*(each[..., :: -1 if mirrored else 1] for each in parts))


def _relit(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    levels = (np.arange(256)[:, None] / 255) ** rng.lognormal(-0.05, 0.14)
    table = 255 * levels * rng.lognormal(rng.normal(0, 0.1), 0.035, 3)
    picture = cv2.LUT(picture, table.clip(0, 255).astype(np.uint8)[None])
    if rng.random() < 0.12:
        angle = rng.normal(0, 0.5) + np.pi * rng.integers(2)
        beyond = math.cos(angle) * _RAMP + math.sin(angle) * _RAMP[:, None] + rng.normal(0, 0.1)
        light = 1 - rng.uniform(0.1, 0.35) * (1 + np.tanh(beyond / rng.uniform(0.03, 0.5)))
        picture = cv2.multiply(picture, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    if rng.random() < 0.05:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return picture


def _sensed(picture: np.ndarray, side: int, rng: np.random.Generator) -> np.ndarray:
    """Through a lens that is mostly sharp, with noise, and mostly as a JPEG."""
    if (lens := rng.normal(0, 0.3)) > 0.1:
        picture = blur(picture, lens * len(picture) / side)
    noise = rng.normal(0, rng.uniform(0, 6), (side, side, 1 if rng.random() < 0.3 else 3))
    small = (resize(picture, side, side) + noise).round().clip(0, 255).astype(np.uint8)
    if rng.random() < 0.1:
        return small
    jpeg = cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 98))])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
