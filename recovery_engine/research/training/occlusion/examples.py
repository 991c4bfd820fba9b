"""A training face with things drawn on it, and what is known of the real ones that it wears."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, resize
from recovery_engine.model import schemes
from recovery_engine.occlusion.network import SIDE, window_around
from recovery_engine.research.training import occluders
from recovery_engine.research.training.occluders import Canvas
from recovery_engine.research.training.occlusion import props
from recovery_engine.research.training.portraits import Cover, Portrait

# Each with its chance, in the order of drawing. The first two and the last are not occluders.
_DRAWINGS: tuple[tuple[Callable[[Canvas], None], float], ...] = (
    (occluders.beard, 0.04), (occluders.marks, 0.15), (props.face_mask, 0.22), (props.spectacles, 0.2),
    (props.dark_glasses, 0.1), (occluders.fringe, 0.03), (props.locks, 0.08), (props.fingers, 0.1),
    (props.microphone, 0.04), (occluders.thing, 0.09), (occluders.shadow, 0.15),
)  # fmt: skip
_CUT_OUT_CHANCE = 0.15
# The first round's network is timid about what is real.
_LIMITS = 0.01, 0.3
# But beside glasses, it takes dark hair and background for more of them.
_LENS_REACH, _FAR_LIMITS = 0.7, (0.3, 0.7)
_GLASSES = props.spectacles, props.dark_glasses
_BESIDE_THE_NOSE = [129, 358]


class Example(NamedTuple):
    picture: np.ndarray
    hidden: np.ndarray
    weight: np.ndarray
    """How sure that label is."""


def example(
    portrait: Portrait,
    others: Sequence[Portrait],
    cut_outs: Sequence[Portrait],
    guess: np.ndarray | None,
    rng: np.random.Generator,
) -> Example:
    """`guess` is an earlier network's chance that each pixel of the portrait is hidden."""
    window = window_around(portrait.points)
    x, y = np.array([window.x, window.y]) + rng.normal(0, 0.025 * window.size, 2)
    window = replace(window, x=x, y=y, size=window.size * rng.uniform(0.85, 1.12), roll=rng.normal(0, 5))
    cut = window.cut(portrait.picture, SIDE, cv2.BORDER_REPLICATE).astype(np.float32)
    points = window.from_photo(portrait.points) * SIDE - 0.5
    canvas = Canvas(cut[..., :3].copy(), points, _cloth(others, rng), rng)
    canvas.hidden, weight = _real_cover(
        canvas, portrait.cover, None if guess is None else window.cut(guess, SIDE)
    )
    if (outline := portrait.outline) is not None:
        own = canvas.shape(window.from_photo(outline) * SIDE - 0.5, 0)
        canvas.hidden, weight = np.maximum(canvas.hidden, own), np.maximum(weight, own)
    real, has_glasses = canvas.hidden.copy(), portrait.cover is not Cover.NONE
    for draw, chance in _DRAWINGS:
        if rng.random() < chance * (0.4 if portrait.cover is not Cover.NONE else 1):
            if not (has_glasses and draw in _GLASSES):
                draw(canvas)
            has_glasses |= draw in _GLASSES
    if cut_outs and rng.random() < _CUT_OUT_CHANCE:
        _paste(canvas, cut_outs[int(rng.integers(len(cut_outs)))])
    near = cv2.dilate((canvas.hidden > real).view(np.uint8), np.ones((3, 3), np.uint8))
    weight = np.maximum(weight * cut[..., 3] / 255, near * np.float32(0.7))
    flip = np.s_[:, :: rng.choice([-1, 1])]
    return Example(_photographed(canvas.picture, rng)[flip], canvas.hidden[flip], weight[flip])


def _paste(canvas: Canvas, donor: Portrait) -> None:
    """A real hand or thing from another photo, near where it was there, and in this face's light."""
    rng, window, outline = canvas.rng, window_around(donor.points), donor.outline
    assert outline is not None
    x, y = np.array([window.x, window.y]) + rng.normal([0, 0.04 * window.size], 0.07 * window.size)
    window = replace(window, x=x, y=y, size=window.size * rng.uniform(0.8, 1.2), roll=rng.normal(0, 12))
    cut = window.cut(donor.picture, SIDE, cv2.BORDER_REPLICATE)[..., :3].astype(np.float32)
    skin = Canvas(cut, window.from_photo(donor.points) * SIDE, cut, rng).skin
    gain = ((canvas.skin + 20) / (skin + 20)).clip(0.4, 2) ** rng.uniform(0.6, 1)
    canvas.cover(canvas.shape(window.from_photo(outline) * SIDE - 0.5, 0), cut * gain)


def _real_cover(canvas: Canvas, cover: Cover, guess: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """What hides the face already, and how sure that is. A label says what is worn, but not where."""
    points, unit, eyes = canvas.points, canvas.unit, schemes.eye_centres(canvas.points)
    face, hidden = canvas.shape(points[schemes.OUTLINE]), np.zeros_like(canvas.hidden)
    skin = canvas.skin
    unlike_skin = np.abs(blur(canvas.picture, 1.5) - skin) @ np.ones(3) > skin.mean() + 24
    beside = blur(face, 0.12 * unit) < 0.9
    above = canvas.rows < points[schemes.BROW_TOPS, 1].mean() - 0.1 * unit
    doubt = unlike_skin & (face > 0) & (above | (beside & (canvas.rows < points[2, 1])))  # perhaps hair
    on_eyes = (
        np.min([cv2.magnitude(canvas.columns - x, 1.6 * (canvas.rows - y)) for x, y in eyes.tolist()], axis=0)
        / unit
    )
    if cover is Cover.OTHER:
        doubt[:] = True
    elif cover is not Cover.NONE:
        doubt |= (canvas.rows < points[_BESIDE_THE_NOSE, 1].mean() + 0.08 * unit) & (
            canvas.rows > eyes[:, 1].mean() - 0.5 * unit
        )
    if guess is not None and cover is not Cover.NONE:
        is_far = (on_eyes > _LENS_REACH) & (cover is not Cover.OTHER)
        unlikely, likely = (np.where(is_far, *pair) for pair in zip(_FAR_LIMITS, _LIMITS, strict=True))
        hidden, doubt = (
            (doubt & (guess > likely)).astype(np.float32),
            doubt & (guess < likely) & (guess > unlikely),
        )
    if cover in (Cover.SPECTACLES, Cover.SUNGLASSES):
        sure = on_eyes < (0.24 if cover is Cover.SUNGLASSES else 0.12)
        hidden[sure], doubt[sure] = cover is Cover.SUNGLASSES, False
    return hidden, (0.3 + 0.7 * face) * ~doubt


def _cloth(portraits: Sequence[Portrait], rng: np.random.Generator) -> np.ndarray:
    """A piece of clothing or background, from a photo that has some."""
    while True:
        picture, side = portraits[int(rng.integers(len(portraits)))].picture, int(rng.integers(20, 50))
        start = int(rng.integers(len(picture) - side))
        piece = picture[-side:, start : start + side] if rng.random() < 0.6 else picture[start:][:side, :side]
        if piece[..., 3].mean() > 200 or rng.random() < 0.02:
            return resize(piece[..., :3].astype(np.float32), SIDE, SIDE)


def _photographed(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Under some white balance and exposure, at some resolution, as a JPEG."""
    levels = (np.arange(256)[:, None] / 255) ** rng.lognormal(0, 0.2)
    table = 255 * levels * rng.lognormal(rng.normal(-0.05, 0.2), 0.05, 3)
    picture = cv2.LUT(picture.clip(0, 255).astype(np.uint8), table.clip(0, 255).astype(np.uint8)[None])
    if rng.random() < 0.1:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    side = SIDE if rng.random() < 0.6 else int(rng.integers(26, SIDE))
    small = resize(blur(picture, rng.uniform(0.2, 0.7)), side, side)
    small = small + rng.uniform(0, 3) * rng.standard_normal((side, side, 1), np.float32)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 100))]
    jpeg = cv2.imencode(".jpg", small.clip(0, 255).astype(np.uint8)[..., ::-1], quality)[1]
    return cv2.resize(
        np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC
    )
