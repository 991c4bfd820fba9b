"""Hidden areas of many shapes, on a face with its 468 landmarks. Only their outlines matter here."""

import cv2
import numpy as np

from recovery_engine.model import schemes

_NOSE_RIDGE = [168, 6, 197, 195, 5, 4, 2]
_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Stencil:
    def __init__(self, points: np.ndarray, side: int, rng: np.random.Generator) -> None:
        self.points, self.rng, self.hidden = points, rng, np.zeros((side, side), np.uint8)
        self.eyes = schemes.eye_centres(points)
        self.unit = float(np.linalg.norm(points[[61, 291]].mean(0) - self.eyes.mean(0)))

    def fill(self, outline: np.ndarray) -> None:
        cv2.fillPoly(self.hidden, [np.round(outline).astype(np.int32)], 1)

    def stroke(self, line: np.ndarray, width: float, closed: bool = False) -> None:
        cv2.polylines(
            self.hidden, [np.round(line).astype(np.int32)], closed, 1, max(round(width * self.unit), 1)
        )

    def shift(self, sigma: float, n: int = 1) -> np.ndarray:
        return self.rng.normal(0, sigma * self.unit, (n, 2))

    def lenses(self) -> list[np.ndarray]:
        rng, apart = self.rng, np.ptp(self.eyes[:, 0])
        radii = [max(apart, 0.6 * self.unit) * rng.uniform(0.4, 0.62), self.unit * rng.uniform(0.22, 0.5)]
        lens = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** rng.uniform(0.45, 1) * radii
        outwards = rng.uniform(0, 0.16) * apart * np.array([[-1, 0], [1, 0]])
        return [centre + lens for centre in self.eyes + outwards + self.shift(0.05) + [0, 0.04 * self.unit]]

    def arms(self, width: float) -> None:
        line = np.vstack([self.points[127], self.eyes, self.points[356]])
        self.stroke(line - [0, self.rng.uniform(0.02, 0.25) * self.unit], width)


def eyes(stencil: Stencil) -> None:
    """Sunglasses, or a bar."""
    lenses = stencil.lenses()
    if stencil.rng.random() < 0.2:
        lenses = [cv2.convexHull(np.vstack(lenses).astype(np.float32))[:, 0]]
    for lens in lenses:
        stencil.fill(lens)
    stencil.arms(stencil.rng.uniform(0.08, 0.25))


def frames(stencil: Stencil) -> None:
    lenses, width = stencil.lenses(), stencil.rng.uniform(0.06, 0.2)
    stencil.arms(width)
    for lens in lenses:
        cv2.fillPoly(stencil.hidden, [np.round(lens).astype(np.int32)], 0)
        stencil.stroke(lens, width, closed=True)


def face_mask(stencil: Stencil) -> None:
    rng, points = stencil.rng, stencil.points
    top = points[rng.choice(_NOSE_RIDGE)] + stencil.shift(0.04)[0]
    jaw = points[schemes.OUTLINE[rng.integers(7, 11) : 30 - rng.integers(0, 4)]]
    jaw = points[4] + (jaw - points[4]) * [rng.uniform(0.9, 1.25), rng.uniform(1, 1.6)]
    jaw[:, 1] = np.maximum(jaw[:, 1], top[1])
    stencil.fill(
        np.vstack([jaw, (jaw[-1] + top) / 2, top, (jaw[0] + top) / 2]) + stencil.shift(0.02, len(jaw) + 3)
    )


def scarf(stencil: Stencil) -> None:
    rng, unit = stencil.rng, stencil.unit
    across = np.linspace(-rng.uniform(0.9, 2), rng.uniform(0.9, 2), 9)
    edge = rng.uniform(0.12, 0.85) + rng.normal(0.05, 0.12) * across**2 + rng.normal(0, 0.06) * across
    bottom = [[across[-1], low := rng.uniform(1.7, 3.5)], [across[0], low]]
    stencil.fill(stencil.eyes.mean(0) + unit * np.vstack([np.column_stack([across, edge]), bottom]))


def above(stencil: Stencil) -> None:
    """A fringe, a cap or a hood."""
    rng = stencil.rng
    across = np.linspace(-rng.uniform(0.8, 2), rng.uniform(0.8, 2), 14)
    edge = rng.normal(-0.3, 0.25) + rng.normal(0.1, 0.2) * across**2 + rng.normal(0, 0.35) * across
    edge += rng.normal(0, rng.uniform(0, 0.1), len(edge))
    top = [[across[-1], high := -rng.uniform(1, 2.5)], [across[0], high]]
    stencil.fill(stencil.eyes.mean(0) + stencil.unit * np.vstack([np.column_stack([across, edge]), top]))


def things(stencil: Stencil) -> None:
    """Blobs, and limbs that come in from the side."""
    rng = stencil.rng
    for _ in range(rng.integers(1, 4)):
        centre = stencil.points[rng.integers(len(stencil.points))] + stencil.shift(0.35)
        if rng.random() < 0.6:
            corners = centre + stencil.shift(1, int(rng.integers(4, 12))) * rng.uniform(0.12, 0.6, 2)
            stencil.fill(cv2.convexHull(corners.astype(np.float32))[:, 0])
        else:
            stencil.stroke(centre + stencil.shift(0.7, 4).cumsum(0), rng.uniform(0.08, 0.7))


OVER_THE_EYES = {eyes: 0.36, frames: 0.05}
ELSEWHERE = {face_mask: 0.18, scarf: 0.18, above: 0.06, things: 0.17}


def random_mask(points: np.ndarray, side: int, has_glasses: bool, rng: np.random.Generator) -> np.ndarray:
    """The eyes of a face with spectacles are left alone, or the fill would learn a ghost of a frame."""
    stencil, shapes = Stencil(points, side, rng), ELSEWHERE | ({} if has_glasses else OVER_THE_EYES)
    chances = np.array(list(shapes.values()))
    for index in rng.choice(len(shapes), 1 + (rng.random() < 0.12), p=chances / chances.sum()):
        list(shapes)[index](stencil)
    return stencil.hidden > 0
