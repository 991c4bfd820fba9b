"""Kinds of damage that nothing is learnt from. Each is as those of `training.damage`."""

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, sample
from recovery_engine.research.training.damage import Damage, Rng, as_bytes, between, grey, recoded, rescaled


def webp(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    small = cv2.resize(picture, None, fx=1 / (1.5 + 2 * strength), fy=1 / (1.5 + 2 * strength))
    return cv2.resize(recoded(small, ".webp", cv2.IMWRITE_WEBP_QUALITY, 2), picture.shape[1::-1])


def salt_and_pepper(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    draw, share = rng.random((*picture.shape[:2], 1)), between(0.02, 0.2, strength)
    return np.where(draw < share, 0, np.where(draw > 1 - share, 255, picture))


def spin_blur(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    size = picture.shape[1::-1]
    turns = np.linspace(-1, 1, 15) * between(1.5, 6, strength)
    swings = (cv2.getRotationMatrix2D((0, size[1]), angle, 1) for angle in turns)
    return np.mean(
        [cv2.warpAffine(picture, each, size, borderMode=cv2.BORDER_REPLICATE) for each in swings], 0
    )


def night_vision(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    photons = between(40, 3, strength) / 255
    return blur(rng.poisson(grey(picture) * photons).astype(np.float32) / photons, 0.8)[..., None] * [
        0.1,
        0.7,
        0.1,
    ]


def photocopy(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    shade = blur(grey(picture), 0.8) + rng.normal(0, 8, picture.shape[:2])
    return 128 + (shade - np.quantile(shade, 0.35)) * between(3, 30, strength)


def fax(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    shade = rescaled(grey(picture), between(1.5, 4, strength))
    rows, columns = np.indices(shade.shape) // round(between(1, 2.4, strength))
    return 255 * (shade > np.array([[32, 160], [224, 96]])[rows % 2, columns % 2])


def line_drawing(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    shade = as_bytes(blur(grey(picture), between(0.8, 2, strength)))
    return blur(255 - cv2.Canny(shade, 20, 50).astype(np.float32), 0.7)


def cartoon(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    flat = cv2.pyrMeanShiftFiltering(as_bytes(picture), 8, between(15, 45, strength))
    shade = cv2.medianBlur(as_bytes(grey(picture)), 5)
    ink = cv2.adaptiveThreshold(shade, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 9, 4)
    return flat * ink[..., None]


def ghosting(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    shift = round(between(5, 18, strength))
    return (picture + np.roll(picture, (shift // 2, shift), (0, 1))) / 2


def rippled_glass(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    places = np.indices(picture.shape[:2])[::-1].transpose(1, 2, 0)
    return sample(picture, places + between(1, 4, strength) * np.sin(places[..., ::-1] / 3.5))


def wire_fence(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    rows, columns = np.indices(picture.shape[:2])
    gap = round(between(40, 16, strength))
    return np.where((np.minimum((rows + columns) % gap, (rows - columns) % gap) < 3)[..., None], 60, picture)


def false_colour(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return cv2.applyColorMap(as_bytes(blur(grey(picture), between(0.5, 3, strength))), cv2.COLORMAP_JET)


UNSEEN_DAMAGES: tuple[Damage, ...] = (
    *(webp, salt_and_pepper, spin_blur, night_vision, photocopy, fax),
    *(line_drawing, cartoon, ghosting, rippled_glass, wire_fence, false_colour),
)
