"""Measures how the landmark network errs at each pose, on heads whose true landmarks are known."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from scipy import sparse
from skimage.draw import polygon2mask

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, extend, ramp, resize, sample
from recovery_engine.geometry.spline import Spline
from recovery_engine.model import schemes
from recovery_engine.model.shape import DRIFT_PITCHES, DRIFT_YAWS, Drift
from recovery_engine.perception.landmarks import box_around, find_landmarks
from recovery_engine.research.training.head import PAINT_SIDE, PAINT_VIEW, PICTURE_SIDE, Head

RENDERS_PER_POSE = 40
N_POSES = len(DRIFT_YAWS) * len(DRIFT_PITCHES)
_SMALLEST_SPREAD_MM = 0.5
_MEDIAN_TO_SIGMA = 1 / 1.177  # of the length of a 2D Gaussian error


def suits_as_paint(points: np.ndarray) -> bool:
    """Whether a photo with these landmarks is frontal, sharp enough, and has its mouth shut."""
    eyes = schemes.eye_distance(points)
    right, left = np.linalg.norm(points[schemes.IBUG[[1, 15]]] - points[schemes.IBUG[30]], axis=1)
    lips = np.linalg.norm(points[schemes.IBUG[62]] - points[schemes.IBUG[66]])
    return bool(eyes > 50 and abs(right - left) < 0.25 * eyes and lips < 0.03 * eyes)


def paint_from_photo(image: np.ndarray, points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """A frontal photo, warped so that its `points` fall on the mean head's (468, 3) `landmarks`."""
    flat = PAINT_VIEW.project(landmarks)[:, :2]
    coarse = PAINT_SIDE // 4
    pixels = np.indices((coarse, coarse))[::-1].reshape(2, -1).T * 4 + 1.5
    places = Spline(flat, pixels)(points, 1e-3).reshape(coarse, coarse, 2)
    warped = sample(image, resize(places, PAINT_SIDE, PAINT_SIDE), cv2.INTER_CUBIC)
    face = polygon2mask((PAINT_SIDE, PAINT_SIDE), flat[schemes.OUTLINE, ::-1]).astype(np.float32)
    return extend(warped, ramp(blur(face, 10), 0.8, 0.97))


def measure_drift(
    head: Head,
    attachment: sparse.csr_array,
    mirror: np.ndarray,
    paints: Sequence[np.ndarray],
    rng: np.random.Generator,
    advance: Callable[[], None],
) -> Drift:
    errors = np.empty((len(DRIFT_YAWS), len(DRIFT_PITCHES), RENDERS_PER_POSE, schemes.N_LANDMARKS, 2))
    for row, column in np.ndindex(errors.shape[:2]):
        for render in range(RENDERS_PER_POSE):
            paint = paints[int(rng.integers(len(paints)))]
            errors[row, column, render] = _error(
                head, attachment, float(DRIFT_YAWS[row]), float(DRIFT_PITCHES[column]), paint, rng
            )
        advance()
    # The network is very nearly symmetric, so the opposite yaw doubles the sample.
    errors = np.concatenate([errors, errors[::-1][..., mirror, :] * [-1, 1]], axis=2)
    drift = np.median(errors, axis=2)
    spread = np.median(np.linalg.norm(errors - drift[:, :, None], axis=-1), axis=2) * _MEDIAN_TO_SIGMA
    return Drift(
        np.concatenate([drift, np.maximum(spread, _SMALLEST_SPREAD_MM)[..., None]], -1).astype(np.float32)
    )


def _error(
    head: Head,
    attachment: sparse.csr_array,
    yaw: float,
    pitch: float,
    paint: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """(468, 2) millimetres, right and up, for one random head."""
    smile = rng.uniform(0, 0.7) * rng.integers(2)
    expression = head.expression(mouthSmile_L=smile, mouthSmile_R=smile, jawOpen=0.2 * smile * rng.random())
    vertices = head.modes.points(rng.standard_normal(len(head.modes.identity)), expression)
    centre = PICTURE_SIDE / 2
    camera = Camera(yaw, pitch, 0, rng.uniform(0.9, 1.15), centre, centre, 1 / rng.uniform(800, 4000))
    picture = scene(head, vertices, camera, paint, rng)
    truth = camera.project(attachment @ vertices)[:, :2]
    return (find_landmarks(picture, box_around(truth, 0))[0] - truth) * [1, -1] / camera.scale


def scene(
    head: Head, vertices: np.ndarray, camera: Camera, paint: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The head with hair of some colour, under some light, before a blotchy background."""
    flat = np.indices(paint.shape[:2])[::-1] - PAINT_VIEW.x
    hair = ramp(np.hypot(flat[0] / 150, np.minimum(flat[1], 0) / rng.uniform(180, 230)), 0.97, 1.03) * (
        flat[1] < -70
    )
    paint = paint + hair[..., None].astype(np.float32) * (
        np.array([1, 0.8, 0.6], np.float32) * rng.uniform(15, 130) - paint
    )
    picture, raster = head.render(vertices, camera, paint, rng.normal([0, 0.2, 0.35], 0.13))
    background = rng.uniform(30, 240) + rng.normal(0, 30, (5, 5, 3))
    picture = np.where(raster.covered[..., None], picture, resize(background, PICTURE_SIDE, PICTURE_SIDE))
    return blur(picture, 0.6).clip(0, 255).astype(np.uint8)
