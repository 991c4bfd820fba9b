"""Draws things that hide a face, and things that only seem to, on a crop with its 468 landmarks."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from recovery_engine.geometry.fields import blur, resize
from recovery_engine.model import schemes

_MASK_COLOURS = (
    (150, 195, 225),
    (120, 170, 215),
    (235, 235, 238),
    (205, 205, 210),
    (25, 25, 30),
    (40, 50, 85),
)
_NOSE_RIDGE, _CHEEKS = [6, 197, 195, 5], [50, 280, 205, 425, 195]


@dataclass
class Canvas:
    """A float RGB crop that is drawn on, and the share of each pixel that is hidden so far."""

    picture: np.ndarray
    points: np.ndarray
    cloth: np.ndarray
    """A piece of another photo's background or clothing."""
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.side = len(self.picture)
        self.hidden = np.zeros((self.side, self.side), np.float32)
        self.unit = float(np.ptp(self.points[:, 1])) / 2.7  # about the eye distance of a frontal face
        self.rows, self.columns = np.indices(self.hidden.shape, np.float32)

    @property
    def skin(self) -> np.ndarray:
        columns, rows = self.points[_CHEEKS].clip(0, self.side - 1).astype(int).T
        return np.median(self.picture[rows, columns], axis=0)

    def noise(self, cells: int, channels: int = 1) -> np.ndarray:
        return resize(self.rng.standard_normal((cells, cells, channels), np.float32), self.side, self.side)

    def shape(self, outline: np.ndarray, rounding: float = 0.03) -> np.ndarray:
        filled = cv2.fillPoly(
            np.zeros_like(self.hidden), [np.round(outline * 8).astype(np.int32)], 1, shift=3
        )
        return np.clip((blur(filled, rounding * self.unit + 0.3) - 0.5) * 4 + 0.5, 0, 1)

    def stroke(self, points: np.ndarray, width: float) -> np.ndarray:
        line = [np.round(points * 8).astype(np.int32)]
        return blur(
            cv2.polylines(np.zeros_like(self.hidden), line, False, 1, max(round(width), 1), shift=3), 0.5
        )

    def paint(self, opacity: np.ndarray, colour: np.ndarray) -> None:
        x, y, width, height = cv2.boundingRect((opacity > 0.002).view(np.uint8))
        box = np.s_[y : y + height, x : x + width]
        colour = np.broadcast_to(colour, self.picture.shape)[box]
        self.picture[box] += opacity[box][..., None] * (colour - self.picture[box])

    def cover(self, shape: np.ndarray, colour: np.ndarray, opacity: float = 1.0) -> None:
        """Lay something in front of the face, with the shadow that it casts."""
        shadow = np.roll(blur(shape, 1.5), self.rng.integers(-1, 3, 2), (0, 1))
        self.paint(self.rng.uniform(0, 0.4) * shadow, np.zeros(3, np.float32))
        self.paint(shape * opacity, colour)
        self.hidden = np.maximum(self.hidden, shape)

    def material(self) -> np.ndarray:
        """Plain, pleated, patterned or photographed fabric, unevenly lit."""
        rng, kind = self.rng, self.rng.random()
        colour = (
            _MASK_COLOURS[rng.integers(len(_MASK_COLOURS))] if rng.random() < 0.6 else rng.uniform(0, 255, 3)
        )
        fabric = np.float32(colour + rng.normal(0, 7, 3)) * np.ones_like(self.picture)
        if kind < 0.2:
            fabric = self.cloth.copy()
        elif kind < 0.4:
            motif = expit(6 * (self.noise(int(rng.integers(5, 40))) - rng.uniform(0, 1)))
            fabric += motif * (rng.uniform(0, 255, 3).astype(np.float32) - fabric)
        sag = rng.normal(0, 0.012) * (self.columns - self.points[4, 0]) ** 2 + 2 * self.noise(4)[..., 0]
        pleats = np.sin((self.rows + sag) * rng.uniform(0.3, 1.2))[..., None] * rng.uniform(0, 0.12)
        bulge = (
            np.hypot(self.columns - self.points[4, 0], self.rows - self.points[4, 1])[..., None] / self.unit
        )
        light = (
            rng.uniform(0.7, 1.15)
            - rng.uniform(0, 0.25) * bulge
            + pleats
            + 0.07 * self.noise(int(rng.integers(3, 12)))
        )
        return fabric * light.clip(0.2)


def face_mask(canvas: Canvas) -> None:
    rng, points, unit = canvas.rng, canvas.points, canvas.unit
    top = points[rng.choice(_NOSE_RIDGE)] + [0, rng.uniform(-0.05, 0.1) * unit]
    if rng.random() < 0.1:
        top = points[2]
    jaw = points[schemes.OUTLINE[rng.integers(8, 11) : 29 - rng.integers(0, 3)]]
    jaw = points[4] + (jaw - points[4]) * [rng.uniform(0.8, 1.12), rng.uniform(0.95, 1.3)]
    jaw[:, 1] = np.maximum(jaw[:, 1], top[1])
    shoulders = (jaw[[-1, 0]] + top) / 2 + [0, rng.uniform(-0.08, 0.12) * unit]
    fabric = canvas.material()
    for corner, ear in ((jaw[0], 356), (jaw[-1], 127)):
        canvas.paint(0.7 * canvas.stroke(np.array([corner, points[ear]]), 1), fabric)
    canvas.cover(canvas.shape(np.vstack([jaw, shoulders[0], top, shoulders[1]]), 0.07), fabric)


def sunglasses(canvas: Canvas) -> None:
    rng, unit = canvas.rng, canvas.unit
    eyes, turn = schemes.eye_centres(canvas.points), np.linspace(0, 2 * np.pi, 24)
    radii = [np.ptp(eyes[:, 0]) * rng.uniform(0.36, 0.52), unit * rng.uniform(0.24, 0.42)]
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    lens = np.sign(circle) * np.abs(circle) ** rng.uniform(0.55, 1) * radii
    centres = eyes + unit * np.array([[-0.04, 0.05], [0.04, 0.05]]) + rng.normal(0, 0.03 * unit, 2)
    lenses = np.maximum(*(canvas.shape(centre + lens) for centre in centres))
    tint = rng.uniform(0, 45) + rng.uniform(0, 25 if rng.random() < 0.8 else 150, 3)
    glints = rng.uniform(0, 160) * expit(5 * (canvas.noise(int(rng.integers(8, 25))) - rng.uniform(0.8, 2)))
    arms = canvas.stroke(np.vstack([canvas.points[127], centres, canvas.points[356]]) - [0, 0.1 * unit], 2)
    frame = np.maximum(cv2.dilate(lenses, np.ones((rng.integers(2, 5),) * 2)), arms)
    eyes_behind = canvas.picture.copy()
    canvas.cover(frame, np.full(3, rng.choice([15, 30, 90, 200])))
    canvas.paint(lenses, tint + glints + rng.uniform(0, 0.2) * eyes_behind)


def hand(canvas: Canvas) -> None:
    rng, unit = canvas.rng, canvas.unit
    angle = rng.normal(-np.pi / 2, 0.9)
    along, across = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) * unit
    knuckles = canvas.points[rng.integers(schemes.N_LANDMARKS)] - rng.uniform(0.3, 0.9) * along
    skin = canvas.skin * rng.uniform(0.8, 1.25) * rng.normal(1, 0.03, 3) * (1 + 0.07 * canvas.noise(9))
    limbs = [(np.array([knuckles - 0.45 * along, knuckles - 3 * along]), 1.15)]
    for finger in np.arange(4) - 1.5:
        root = knuckles + 0.29 * finger * across
        joint = root + 0.55 * along + rng.uniform(0, 0.08) * finger * across
        tip = joint + rng.uniform(0, 0.65) * along + rng.normal(0.04 * finger, 0.08) * across
        limbs.append((np.array([root - 0.2 * along, joint, tip]), 0.28))
    for line, width in limbs:
        shape = canvas.stroke(line, width * unit)
        roundness = np.roll(blur(shape, 0.3 * width * unit), -1, 0)[..., None]
        canvas.cover(shape, skin * (1 + rng.uniform(0.3, 0.7) * (roundness - 0.8)))


def fringe(canvas: Canvas) -> None:
    rng, unit = canvas.rng, canvas.unit
    slant, middle = rng.normal(0, 0.6), canvas.points[9, 0]
    edge = (
        canvas.points[schemes.BROW_TOPS, 1].mean()
        + rng.uniform(-0.3, 0.2) * unit
        + slant * (canvas.columns - middle)
    )
    lanes = (canvas.columns - (slant + rng.normal(0, 0.2)) * canvas.rows + 2 * canvas.noise(4)[..., 0]) * 1.3
    strands = np.interp(lanes, np.arange(-200, 400), rng.standard_normal(600)).astype(np.float32)
    colour = np.array([1, rng.uniform(0.7, 0.95), rng.uniform(0.5, 0.7)], np.float32) * rng.choice(
        [20, 35, 60, 110, 190]
    )
    hair = colour * (1 + 0.2 * strands[..., None] + 0.2 * canvas.noise(6))
    canvas.cover(expit(edge - canvas.rows + rng.uniform(0.5, 4) * strands), hair)


def thing(canvas: Canvas) -> None:
    """A scarf, a cap's peak, a cup, a microphone or a sticker."""
    rng = canvas.rng
    centre = canvas.points[rng.integers(schemes.N_LANDMARKS)] + rng.normal(0, 0.6 * canvas.unit, 2)
    corners = rng.normal(0, 1, (rng.integers(4, 12), 2)) * rng.uniform(0.25, 0.8, 2) * canvas.unit
    outline = cv2.convexHull((centre + corners).astype(np.float32))[:, 0]
    canvas.cover(canvas.shape(outline, rng.uniform(0, 0.12)), canvas.material())


def beard(canvas: Canvas) -> None:
    rng, points = canvas.rng, canvas.points
    jaw = points[4] + (points[schemes.OUTLINE[9:28]] - points[4]) * [1, rng.uniform(1, 1.3)]
    area = canvas.shape(np.vstack([jaw, points[[207, 98, 2, 327, 427]]]))
    area = blur(area, rng.uniform(1, 2.5)) * (1 - canvas.shape(points[schemes.IBUG[48:60]]))
    hair = (
        np.array([1, 0.88, 0.78], np.float32)
        * rng.choice([20, 40, 70, 130, 200])
        * (1 + 0.25 * canvas.noise(60))
    )
    canvas.paint(area * rng.uniform(0.6, 0.95), hair)


def marks(canvas: Canvas) -> None:
    """A tattoo, scars or a birthmark: ink and blood tint the skin, whose shading shows through."""
    rng = canvas.rng
    centre = canvas.points[rng.integers(schemes.N_LANDMARKS)] + rng.normal(0, 0.3 * canvas.unit, 2)
    tint = np.array([(0.2, 0.25, 0.3), (0.85, 0.55, 0.6), (0.55, 0.45, 0.4)], np.float32)[rng.integers(3)]
    for _ in range(rng.integers(1, 5)):
        line = centre + rng.normal(0, rng.uniform(0.05, 0.25) * canvas.unit, (rng.integers(2, 7), 2)).cumsum(
            0
        )
        ink = canvas.stroke(line, rng.uniform(1, 3)) if rng.random() < 0.8 else canvas.shape(line)
        canvas.paint(ink * rng.uniform(0.6, 1), canvas.picture * tint)


def shadow(canvas: Canvas) -> None:
    rng, angle = canvas.rng, canvas.rng.uniform(0, 2 * np.pi)
    x, y = canvas.points[rng.integers(schemes.N_LANDMARKS)]
    beyond = (
        np.cos(angle) * (canvas.columns - x) + np.sin(angle) * (canvas.rows - y) + 4 * canvas.noise(6)[..., 0]
    )
    canvas.picture *= 1 - rng.uniform(0.3, 0.88) * expit(beyond / rng.uniform(0.7, 8))[..., None]


# Each with the chance that it is drawn, in the order of drawing.
DRAWINGS: tuple[tuple[Callable[[Canvas], None], float], ...] = (
    (beard, 0.07), (marks, 0.2), (face_mask, 0.25), (sunglasses, 0.14), (fringe, 0.1), (hand, 0.13),
    (thing, 0.15), (shadow, 0.25),
)  # fmt: skip
