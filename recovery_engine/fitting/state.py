"""The unknowns of a fit, and how points in the picture move with them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.model.modes import Modes
from recovery_engine.model.shape import ShapeModel

N_CAMERA = len(Camera().parameters)


class Linearised(NamedTuple):
    residuals: np.ndarray
    """(n,) what is wanted less what the fit gives, in standard deviations."""
    jacobian: np.ndarray
    """(unknowns, n) of what the fit gives. The unknowns are identity, camera and expression."""


class Term(Protocol):
    """One part of what is minimised for a view."""

    def __call__(self, identity: np.ndarray, view: "ViewFit") -> Linearised: ...


class Profile(NamedTuple):
    """What the outline of a face in profile says beyond what the model can express."""

    offsets: np.ndarray
    """(n, 2) pixels that put the vertices on it."""
    measured: np.ndarray
    """(n,) how far it gives each vertex's depth, from 0 to 1."""


@dataclass(frozen=True)
class ViewFit:
    camera: Camera
    expression: np.ndarray
    weight: np.ndarray
    """(m,) 1 / the variance, in square millimetres, of each landmark's error. 0 where it is hidden."""
    offsets: np.ndarray
    """(m, 2) pixels from the fitted landmarks to the annotated ones; 0 where they are hidden."""
    terms: tuple[Term, ...] = ()
    profile: Profile | None = None


@dataclass(frozen=True)
class Fit:
    identity: np.ndarray
    views: tuple[ViewFit, ...]


def expected_points(landmarks: np.ndarray, camera: Camera, model: ShapeModel) -> np.ndarray:
    """(m, 2) pixels at which the network would report these 3D landmarks."""
    drift = model.drift.at(camera.yaw, camera.pitch)[0] @ [1, -1j] * np.exp(-1j * np.radians(camera.roll))
    return camera.project(landmarks)[:, :2] + camera.scale * np.column_stack([drift.real, drift.imag])


def to_pixels(points: np.ndarray, camera: Camera) -> np.ndarray:
    return camera.project(points)[:, :2]


def jacobian(
    identity: np.ndarray,
    view: ViewFit,
    modes: Modes,
    place: Callable[[np.ndarray, Camera], np.ndarray] = to_pixels,
) -> np.ndarray:
    """(unknowns, n, 2) millimetres in the picture for a unit change of identity, camera and expression."""
    camera, points = view.camera, modes.points(identity, view.expression)
    slopes = camera.slopes(points).astype(np.float32)
    by_identity, by_expression = (
        (m.swapaxes(0, 1) @ slopes).swapaxes(0, 1) for m in (modes.identity, modes.expression)
    )
    return np.concatenate([by_identity, _by_camera(points, camera, place), by_expression]) / camera.scale


def jacobian_along(identity: np.ndarray, view: ViewFit, modes: Modes, directions: np.ndarray) -> np.ndarray:
    """(unknowns, n) the same along one of (n, 2) directions for each point, and several times as quick."""
    camera, points = view.camera, modes.points(identity, view.expression)
    directions = directions / camera.scale
    slopes = np.einsum("nad,nd->na", camera.slopes(points), directions).astype(np.float32)
    by_identity, by_expression = (
        (m * slopes) @ np.ones(3, np.float32) for m in (modes.identity, modes.expression)
    )
    by_camera = np.einsum("knd,nd->kn", _by_camera(points, camera, to_pixels), directions)
    return np.concatenate([by_identity, by_camera, by_expression], dtype=np.float32)


def _by_camera(
    points: np.ndarray, camera: Camera, place: Callable[[np.ndarray, Camera], np.ndarray]
) -> np.ndarray:
    """By differences, since the drift table moves with the pose too."""
    steps = np.diag([0.1, 0.1, 0.1, 1e-3 * camera.scale, 1, 1, 1e-6])
    moved = np.array([place(points, Camera(*(camera.parameters + change))) for change in steps])
    return (moved - place(points, camera)) / steps.diagonal()[:, None, None]
