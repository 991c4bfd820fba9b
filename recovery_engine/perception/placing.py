"""Keypoints that agree with a few points that a person has placed."""

import itertools
from dataclasses import replace

import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.model import schemes
from recovery_engine.model.head import keypoint_set
from recovery_engine.perception.keypoints import Keypoints, as_placed, follow, window_of

FEWEST_PLACED = 4
# The median distance within which the network has found the face that the person means.
_AGREEING_MM = 9.0
_UNAIDED_SIGMA_MM = 5.5
_POSES = tuple(itertools.product(range(-100, 101, 5), range(-30, 31, 10)))
# What a pose costs, in square millimetres. Four points can look alike from the front and from the side, but
# heads are mostly upright, and whoever places points on one side alone sees that side.
_TILT_COST, _HIDING_COST, _FACING_COST = 0.1, 2.0, 60.0


def agreeing(image: np.ndarray, found: Keypoints, numbers: np.ndarray, pixels: np.ndarray) -> Keypoints:
    """`numbers` are those of iBUG's points that were placed at `pixels`."""
    if len(numbers) < FEWEST_PLACED or np.ptp(pixels, axis=0).max() < 2:
        return found
    own = np.searchsorted(keypoint_set().of_face, schemes.IBUG[numbers])
    camera = _camera_through(keypoint_set().mean[own], pixels)

    def agrees(keypoints: Keypoints) -> bool:
        gap = np.median(np.linalg.norm(keypoints.points[own] - pixels, axis=1))
        return keypoints.show_a_face and bool(gap < _AGREEING_MM * camera.scale)

    if agrees(found):
        return found
    again = follow(image, window_of(camera), 1)
    return again if agrees(again) else as_placed(camera, _UNAIDED_SIGMA_MM)


def _camera_through(points: np.ndarray, pixels: np.ndarray) -> Camera:
    """By trying every pose, since four points on a profile lie in one plane and fix no affine camera."""
    rotations = np.array([Camera(*pose).rotation for pose in _POSES])
    right, up, _ = (rotations @ points.T).swapaxes(0, 1)
    flat, wanted = right - 1j * up, pixels @ [1, 1j]
    centred = flat - flat.mean(1, keepdims=True)
    zoom = centred.conj() @ (wanted - wanted.mean()) / (np.abs(centred) ** 2).sum(1)
    errors = (np.abs(centred - (wanted - wanted.mean()) / zoom[:, None]) ** 2).sum(1)
    sideways = -rotations[:, 2, 0]  # 1 where the right side faces the camera
    errors += _TILT_COST * (np.array(_POSES)[:, 1] ** 2 + np.minimum(np.angle(zoom, deg=True) ** 2, 30**2))
    if points[:, 0].min() > -1 or points[:, 0].max() < 1:
        errors += _FACING_COST * (1 - np.abs(sideways))
    behind = np.maximum(np.outer(sideways, points[:, 0]), 0).sum(1) * (np.abs(sideways) > 0.85)
    best = (errors + _HIDING_COST * behind).argmin()
    origin = wanted.mean() - zoom[best] * flat[best].mean()
    return replace(
        Camera(*_POSES[best]),
        roll=-np.angle(zoom[best], deg=True),
        scale=abs(zoom[best]),
        x=origin.real,
        y=origin.imag,
    )
