"""Ways to spoil a whole photo, from which the quality of a face is learnt.

Each takes float RGB whose face is about 50 pixels between the eyes, and a strength from 0 to 1. None is
random beyond its noise, so that two strangers can be spoilt alike. The evaluation has other kinds.
"""

from collections.abc import Callable

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur
from recovery_engine.perception.detection import Detection, find_faces, find_plain_faces

Rng = np.random.Generator
Damage = Callable[[np.ndarray, float, Rng], np.ndarray]


def at_face_size(image: np.ndarray, size_px: float) -> tuple[np.ndarray, Detection]:
    """The photo resized so that its face is so many pixels across, and the face's box in it."""
    face = (find_plain_faces(image) or find_faces(image))[0]
    zoom = size_px / face.size
    resized = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return resized, Detection(face.x * zoom, face.y * zoom, face.size * zoom, face.roll)


def spoilt(image: np.ndarray, damage: Damage, strength: float, rng: Rng) -> np.ndarray:
    picture = as_bytes(damage(image.astype(np.float32), strength, rng))
    return np.ascontiguousarray(np.broadcast_to(np.atleast_3d(picture), image.shape))


def as_bytes(picture: np.ndarray) -> np.ndarray:
    return picture.clip(0, 255).astype(np.uint8)


def grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def between(mild: float, severe: float, strength: float) -> float:
    return float(mild * (severe / mild) ** strength)


def recoded(picture: np.ndarray, suffix: str, option: int, quality: float) -> np.ndarray:
    content = cv2.imencode(suffix, as_bytes(picture)[..., ::-1], [option, round(quality)])[1]
    return np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR))[..., ::-1]


def rescaled(picture: np.ndarray, shrink: float, enlarging: int = cv2.INTER_CUBIC) -> np.ndarray:
    small = cv2.resize(picture, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, picture.shape[1::-1], interpolation=enlarging)


def compression(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    small = cv2.resize(picture, None, fx=1 / (1 + strength), fy=1 / (1 + strength))
    return cv2.resize(
        recoded(small, ".jpg", cv2.IMWRITE_JPEG_QUALITY, between(15, 3, strength)), picture.shape[1::-1]
    )


def noise(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return picture + rng.normal(0, between(15, 90, strength), picture.shape)


def grain(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    specks = blur(rng.standard_normal(picture.shape[:2], np.float32), 1.2)
    return grey(picture) + specks / specks.std() * between(8, 45, strength)


def defocus(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return blur(picture, between(2, 8, strength))


def motion(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return cv2.blur(picture, (round(between(9, 40, strength)), 1))


def darkness(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    dim = picture * between(0.25, 0.03, strength) + rng.normal(0, 2, picture.shape)
    return recoded(dim, ".jpg", cv2.IMWRITE_JPEG_QUALITY, 75)


def overexposure(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return picture * between(200, 700, strength) / picture.mean()


def pixelation(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return rescaled(picture, between(3, 14, strength), cv2.INTER_NEAREST)


def haze(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return 190 + (blur(picture, 1) - 190) * between(0.35, 0.05, strength) + rng.normal(0, 1.5, picture.shape)


def banding(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    step = between(40, 128, strength)
    return (picture // step + 0.5) * step


def halftone(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    rows, columns = np.indices(picture.shape[:2]) * 2 * np.pi / between(4, 10, strength)
    screen = 128 + 60 * (np.sin(rows + columns) + np.sin(rows - columns))
    return blur(np.float32(255) * (grey(picture) > screen), 0.7)


def pencil(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    shade = grey(picture) + 1
    return 255 * (shade / blur(shade, between(12, 2, strength))).clip(0, 1) ** 2


def smoothing(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return cv2.medianBlur(as_bytes(picture), 2 * round(between(2.5, 9, strength)) + 1)


def sharpening(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    coarse = rescaled(picture, 1 + 4 * strength)
    return coarse + (coarse - blur(coarse, 3)) * between(3, 10, strength)


def moire(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    rows, columns = np.indices(picture.shape[:2])
    phase = np.add.outer(0.7 * rows + 0.25 * columns, [0, 1, 2])
    return picture + between(15, 90, strength) * np.sin(phase)


def solarisation(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    turning = np.quantile(picture, 0.85 - 0.6 * strength)
    return (turning - np.abs(picture - turning)) * 255 / max(turning, 1)


def tint(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    leak = between(0.4, 0.02, strength)
    return blur(picture, 0.5 + 2 * strength) * [leak, leak, 1.6] + rng.normal(0, 5, picture.shape)


def lost_blocks(picture: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    blocks = (rng.random((20, 20)) < between(0.1, 0.6, strength)).view(np.uint8)
    is_lost = cv2.resize(blocks, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return np.where(is_lost[..., None], np.roll(picture, (9, 14), (0, 1)), picture)


DAMAGES: tuple[Damage, ...] = (
    *(compression, noise, grain, defocus, motion, darkness, overexposure, pixelation, haze),
    *(banding, halftone, pencil, smoothing, sharpening, moire, solarisation, tint, lost_blocks),
)
