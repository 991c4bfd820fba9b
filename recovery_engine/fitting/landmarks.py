"""Fits one identity, and a camera and an expression for each view, to the visible landmarks."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from recovery_engine.errors import InputError
from recovery_engine.fitting.bounded import bounded_solve
from recovery_engine.fitting.contour import NO_CONTOUR, Contour, match_contour
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import ramp
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.model.shape import Modes, ShapeModel
from recovery_engine.perception.annotation import Annotation
from recovery_engine.rendering.visibility import Visibility

FEWEST_LANDMARKS = 30

# Neighbouring landmarks err together, so each is trusted less than its own spread would say.
_ERROR_CORRELATION = 2.5
_OUTLIER_SIGMAS = 4.0
# An expression cannot be negative, so a mean below 0 holds it at 0 until the evidence is clear.
_EXPRESSION_MEAN, _EXPRESSION_SIGMA = -1.5, 0.4
# Portraits are taken from about 1.5 m, and selfies from no less than 0.25 m.
_NEARNESS, _NEARNESS_SIGMA, _NEAREST = 1 / 1500, 1 / 700, 1 / 250
# Yaw and pitch in degrees, then the rest, which are free. It tells only where little of the face is seen.
_POSE_SIGMAS = (120.0, 10.0, 1e6, 1e6, 1e9, 1e9)
# The network judges each point by the whole face, so the more is hidden, the worse are those that are not.
_HIDDEN_PENALTY = 3.0
_ROUNDS, _STEPS = 5, 2
_N_CAMERA = 7
_IMMOVABLE = 1e12

Equations = tuple[np.ndarray, np.ndarray]
"""The matrix and the right-hand side of normal equations."""


@dataclass(frozen=True)
class ViewFit:
    camera: Camera
    expression: np.ndarray
    weight: np.ndarray
    """(468,) 1 / the variance, in square millimetres, of each landmark's error. 0 where it is hidden."""
    offsets: np.ndarray
    """(468, 2) pixels from the fitted landmarks to the annotated ones; 0 where they are hidden."""
    contour: Contour = NO_CONTOUR


@dataclass(frozen=True)
class Fit:
    identity: np.ndarray
    views: tuple[ViewFit, ...]


def fit(annotations: Sequence[Annotation], model: ShapeModel) -> Fit:
    """Gauss-Newton on all unknowns at once. Between rounds, what the face hides of itself is found again."""
    identity = np.zeros(len(model.landmarks.identity))
    current = Fit(identity, tuple(_first_guess(annotation, model) for annotation in annotations))
    for _ in range(_ROUNDS):
        views = zip(current.views, annotations, strict=True)
        current = Fit(current.identity, tuple(_reweighted(current.identity, *pair, model) for pair in views))
        for _ in range(_STEPS):
            current = step(current, annotations, model)
    settled = (
        replace(view, offsets=_misfit(current.identity, view, annotation, model))
        for view, annotation in zip(current.views, annotations, strict=True)
    )
    return Fit(current.identity, tuple(settled))


def expected_points(landmarks: np.ndarray, camera: Camera, model: ShapeModel) -> np.ndarray:
    """(468, 2) pixels at which the network would report these 3D landmarks."""
    drift = model.drift.at(camera.yaw, camera.pitch)[0] @ [1, -1j] * np.exp(-1j * np.radians(camera.roll))
    return camera.project(landmarks)[:, :2] + camera.scale * np.column_stack([drift.real, drift.imag])


def _misfit(identity: np.ndarray, view: ViewFit, annotation: Annotation, model: ShapeModel) -> np.ndarray:
    expected = expected_points(model.landmarks.points(identity, view.expression), view.camera, model)
    return np.where(view.weight[:, None] > 0, annotation.points - expected, 0)


def _first_guess(annotation: Annotation, model: ShapeModel) -> ViewFit:
    """The affine camera that best takes the mean face to the points, made rigid."""
    seen = annotation.visible
    if seen.sum() < FEWEST_LANDMARKS:
        raise InputError(
            "Too little of the face is visible: nearly all of it is hidden or beyond the frame. "
            "If it is not, give the hidden area yourself, in the annotator or as a mask file."
        )
    design = np.column_stack([model.landmarks.mean[seen], np.ones(seen.sum())])
    affine = np.linalg.lstsq(design, annotation.points[seen] * [1, -1])[0]
    left, scales, right = np.linalg.svd(affine[:3].T, full_matrices=False)
    rows = left @ right
    roll, nod, yaw = Rotation.from_matrix([*rows, np.cross(*rows)]).as_euler("ZXY", degrees=True)
    camera = Camera(yaw, -nod, roll, scales.mean(), affine[3, 0], -affine[3, 1], _NEARNESS)
    camera = replace(camera, **annotation.pose.fixed)
    return ViewFit(
        camera, np.zeros(len(model.expression_names)), seen.astype(float), np.zeros((len(seen), 2))
    )


def _reweighted(identity: np.ndarray, view: ViewFit, annotation: Annotation, model: ShapeModel) -> ViewFit:
    camera, template, marked = view.camera, model.template, model.template.landmark_vertices
    surface = model.surface.points(identity, view.expression)
    projected = camera.project(surface)
    sight = Visibility(projected, template.triangles, camera.scale, template.near_mouth)
    normals = template.smooth_normals(vertex_normals(surface, template.triangles))
    facing = sight.unblocked[marked] * ramp(camera.incidence(surface[marked], normals[marked]), 105, 90)
    variance = model.drift.at(camera.yaw, camera.pitch)[1] ** 2 + (annotation.sigma / camera.scale) ** 2
    contour = match_contour(projected[:, :2], sight, camera, annotation, template)
    return replace(view, weight=annotation.visible * facing / variance, contour=contour)


def step(
    current: Fit, annotations: Sequence[Annotation], model: ShapeModel, extra: Sequence[Equations] = ()
) -> Fit:
    """One Gauss-Newton step. `extra` holds further equations for each view, in the order of `jacobian`."""
    n_identity, n_expression = len(current.identity), len(model.expression_names)
    n_own = _N_CAMERA + n_expression
    values = np.concatenate(
        [current.identity, *(np.r_[v.camera.parameters, v.expression] for v in current.views)]
    )

    def for_all(identity: float, pose: ArrayLike, nearness: float, expression: float) -> np.ndarray:
        own = np.r_[np.broadcast_to(pose, _N_CAMERA - 1), nearness, [expression] * n_expression]
        return np.r_[[identity] * n_identity, np.tile(own, len(annotations))]

    precision = for_all(1, np.array(_POSE_SIGMAS) ** -2, _NEARNESS_SIGMA**-2, _EXPRESSION_SIGMA**-2)
    normal, gradient = np.diag(precision), precision * (for_all(0, 0, _NEARNESS, _EXPRESSION_MEAN) - values)
    for index, (view, annotation) in enumerate(zip(current.views, annotations, strict=True)):
        columns = np.r_[:n_identity, n_identity + index * n_own + np.arange(n_own)]
        equations = [
            _landmark_equations(current.identity, view, annotation, model),
            *extra[index : index + 1],
        ]
        if view.contour.weight.any():
            equations.append(_contour_equations(current.identity, view, model))
        normal[np.ix_(columns, columns)] += sum(matrix for matrix, _ in equations)
        gradient[columns] += sum(vector for _, vector in equations)
        fixed = columns[n_identity : n_identity + 3][
            [angle is not None for angle in astuple(annotation.pose)]
        ]
        normal[fixed, fixed] += _IMMOVABLE
    bounds = for_all(-np.inf, -np.inf, 0, 0) - values, for_all(np.inf, np.inf, _NEAREST, 1) - values
    values += bounded_solve(normal, gradient, *bounds)
    views = (
        replace(view, camera=Camera(*own[:_N_CAMERA].tolist()), expression=own[_N_CAMERA:])
        for own, view in zip(values[n_identity:].reshape(-1, n_own), current.views, strict=True)
    )
    return Fit(values[:n_identity], tuple(views))


def _landmark_equations(
    identity: np.ndarray, view: ViewFit, annotation: Annotation, model: ShapeModel
) -> Equations:
    error = _misfit(identity, view, annotation, model) / view.camera.scale
    robust = view.weight / (1 + view.weight * (error**2).sum(1) / _OUTLIER_SIGMAS**2)
    root = np.sqrt(robust)[:, None] / (
        _ERROR_CORRELATION * (1 + _HIDDEN_PENALTY * np.mean(~annotation.visible))
    )
    moves = jacobian(
        identity, view, model.landmarks, lambda points, camera: expected_points(points, camera, model)
    )
    rows = (moves * root).reshape(len(moves), -1)
    return rows @ rows.T, rows @ (error * root).ravel()


def _contour_equations(identity: np.ndarray, view: ViewFit, model: ShapeModel) -> Equations:
    contour, modes = view.contour, model.surface.at(view.contour.vertices)
    across = contour.normals * np.sqrt(contour.weight)[:, None]
    error = contour.targets - _pixels(modes.points(identity, view.expression), view.camera)
    rows = (jacobian(identity, view, modes) * across).sum(2)
    return rows @ rows.T, rows @ (error * across).sum(1) / view.camera.scale


def _pixels(points: np.ndarray, camera: Camera) -> np.ndarray:
    return camera.project(points)[:, :2]


def jacobian(
    identity: np.ndarray,
    view: ViewFit,
    modes: Modes,
    place: Callable[[np.ndarray, Camera], np.ndarray] = _pixels,
) -> np.ndarray:
    """(unknowns, n, 2) millimetres in the picture for a unit change of identity, camera and expression."""
    camera, points = view.camera, modes.points(identity, view.expression)
    # By differences, since the drift table moves with the pose too.
    steps = np.diag([0.1, 0.1, 0.1, 1e-3 * camera.scale, 1, 1, 1e-6])
    moved = np.array([place(points, Camera(*(camera.parameters + change))) for change in steps])
    by_camera = (moved - place(points, camera)) / steps.diagonal()[:, None, None]
    by_identity, by_expression = (camera.displacements(points, m) for m in (modes.identity, modes.expression))
    return np.concatenate([by_identity, by_camera, by_expression]) / camera.scale
