"""Fits one identity, and a camera and an expression for each view, to the visible landmarks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

from recovery_engine.errors import InputError
from recovery_engine.fitting.contour import NO_CONTOUR, Contour, match_contour
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import ramp
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.model.shape import Modes, ShapeModel
from recovery_engine.perception.annotation import Annotation
from recovery_engine.rendering.visibility import visibility

FEWEST_LANDMARKS = 30

# Neighbouring landmarks err together, so each is trusted less than its own spread would say.
_ERROR_CORRELATION = 2.5
_OUTLIER_SIGMAS = 4.0
_EXPRESSION_SIGMA = 0.25
# Portraits are taken from about 1.5 m, and selfies from no less than 0.25 m.
_NEARNESS, _NEARNESS_SIGMA, _NEAREST = 1 / 1500, 1 / 1500, 1 / 250
_ROUNDS, _STEPS = 4, 2
_N_CAMERA = 7


@dataclass(frozen=True)
class ViewFit:
    camera: Camera
    expression: np.ndarray
    weight: np.ndarray
    """(468,) 1 / the variance, in square millimetres, of each landmark's error. 0 where it is hidden."""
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
            current = _step(current, annotations, model)
    return current


def expected_points(landmarks: np.ndarray, camera: Camera, model: ShapeModel) -> np.ndarray:
    """(468, 2) pixels at which the network would report these 3D landmarks."""
    drift = model.drift.at(camera.yaw, camera.pitch)[0] @ [1, -1j] * np.exp(-1j * np.radians(camera.roll))
    return camera.project(landmarks)[:, :2] + camera.scale * np.column_stack([drift.real, drift.imag])


def misfit(identity: np.ndarray, view: ViewFit, annotation: Annotation, model: ShapeModel) -> np.ndarray:
    """(468, 2) pixels from the fitted landmarks to the annotated ones; 0 where they are hidden."""
    expected = expected_points(model.landmarks.points(identity, view.expression), view.camera, model)
    return np.where(view.weight[:, None] > 0, annotation.points - expected, 0)


def _first_guess(annotation: Annotation, model: ShapeModel) -> ViewFit:
    """The affine camera that best takes the mean face to the points, made rigid."""
    seen = annotation.visible
    if seen.sum() < FEWEST_LANDMARKS:
        raise InputError("Too little of the face is visible: nearly all of it is hidden or beyond the frame.")
    design = np.column_stack([model.landmarks.mean[seen], np.ones(seen.sum())])
    affine = np.linalg.lstsq(design, annotation.points[seen] * [1, -1])[0]
    left, scales, right = np.linalg.svd(affine[:3].T, full_matrices=False)
    rows = left @ right
    roll, nod, yaw = Rotation.from_matrix([*rows, np.cross(*rows)]).as_euler("ZXY", degrees=True)
    camera = Camera(yaw, -nod, roll, scales.mean(), affine[3, 0], -affine[3, 1], _NEARNESS)
    return ViewFit(camera, np.zeros(len(model.expression_names)), seen.astype(float))


def _reweighted(identity: np.ndarray, view: ViewFit, annotation: Annotation, model: ShapeModel) -> ViewFit:
    camera, template = view.camera, model.template
    surface = model.surface.points(identity, view.expression)
    projected = camera.project(surface)
    sight = visibility(projected, template.triangles, camera.scale, template.near_mouth)
    normals = template.smooth_normals(vertex_normals(surface, template.triangles))
    facing = (sight.unblocked * ramp(camera.incidence(surface, normals), 105, 90))[template.landmark_vertices]
    variance = model.drift.at(camera.yaw, camera.pitch)[1] ** 2 + (annotation.sigma / camera.scale) ** 2
    contour = match_contour(projected[:, :2], sight, camera, annotation, template)
    return replace(view, weight=annotation.visible * facing / variance, contour=contour)


def _step(current: Fit, annotations: Sequence[Annotation], model: ShapeModel) -> Fit:
    n_identity, n_expression = len(current.identity), len(model.expression_names)
    n_own = _N_CAMERA + n_expression
    values = np.concatenate(
        [current.identity, *(np.r_[v.camera.parameters, v.expression] for v in current.views)]
    )

    def for_all(identity: float, pose: float, nearness: float, expression: float) -> np.ndarray:
        own = np.r_[[pose] * (_N_CAMERA - 1), nearness, [expression] * n_expression]
        return np.r_[[identity] * n_identity, np.tile(own, len(annotations))]

    precision = for_all(1, 1e-9, _NEARNESS_SIGMA**-2, _EXPRESSION_SIGMA**-2)
    normal, gradient = np.diag(precision), precision * (for_all(0, 0, _NEARNESS, 0) - values)
    for index, (view, annotation) in enumerate(zip(current.views, annotations, strict=True)):
        columns = np.r_[:n_identity, n_identity + index * n_own + np.arange(n_own)]
        terms = [_landmark_terms(current.identity, view, annotation, model)]
        if view.contour.weight.any():
            terms.append(_contour_terms(current.identity, view, model))
        for jacobian, error in terms:
            normal[np.ix_(columns, columns)] += jacobian @ jacobian.T
            gradient[columns] += jacobian @ error
    bounds = for_all(-np.inf, -np.inf, 0, 0) - values, for_all(np.inf, np.inf, _NEAREST, 1) - values
    values += _bounded_solve(normal, gradient, *bounds)
    views = (
        replace(view, camera=Camera(*own[:_N_CAMERA].tolist()), expression=own[_N_CAMERA:])
        for own, view in zip(values[n_identity:].reshape(-1, n_own), current.views, strict=True)
    )
    return Fit(values[:n_identity], tuple(views))


def _bounded_solve(normal: np.ndarray, gradient: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    unit = np.diag(normal) ** -0.5
    root = cholesky(normal * unit * unit[:, None])
    target = solve_triangular(root, gradient * unit, trans="T")
    return lsq_linear(root, target, (low / unit, high / unit), method="bvls").x * unit


def _landmark_terms(
    identity: np.ndarray, view: ViewFit, annotation: Annotation, model: ShapeModel
) -> tuple[np.ndarray, np.ndarray]:
    """The (unknowns, n) Jacobian and the (n,) errors, both in standard deviations."""
    error = misfit(identity, view, annotation, model) / view.camera.scale
    robust = view.weight / (1 + view.weight * (error**2).sum(1) / _OUTLIER_SIGMAS**2)
    root = np.sqrt(robust)[:, None] / _ERROR_CORRELATION
    jacobian = _jacobian(identity, view, model.landmarks, lambda *placed: expected_points(*placed, model))
    return (jacobian * root).reshape(len(jacobian), -1), (error * root).ravel()


def _contour_terms(identity: np.ndarray, view: ViewFit, model: ShapeModel) -> tuple[np.ndarray, np.ndarray]:
    contour, modes = view.contour, model.surface.at(view.contour.vertices)
    across = contour.normals * np.sqrt(contour.weight)[:, None]
    error = contour.targets - view.camera.project(modes.points(identity, view.expression))[:, :2]
    jacobian = _jacobian(identity, view, modes, lambda points, camera: camera.project(points)[:, :2])
    return (jacobian * across).sum(2), (error * across).sum(1) / view.camera.scale


def _jacobian(
    identity: np.ndarray, view: ViewFit, modes: Modes, place: Callable[[np.ndarray, Camera], np.ndarray]
) -> np.ndarray:
    """(unknowns, n, 2) millimetres in the picture for a unit change of identity, camera and expression."""
    camera, points = view.camera, modes.points(identity, view.expression)
    # By differences, since the drift table moves with the pose too.
    steps = np.diag([0.1, 0.1, 0.1, 1e-3 * camera.scale, 1, 1, 1e-6])
    moved = np.array([place(points, Camera(*(camera.parameters + step))) for step in steps])
    by_camera = (moved - place(points, camera)) / steps.diagonal()[:, None, None]
    by_identity, by_expression = (camera.displacements(points, m) for m in (modes.identity, modes.expression))
    return np.concatenate([by_identity, by_camera, by_expression]) / camera.scale
