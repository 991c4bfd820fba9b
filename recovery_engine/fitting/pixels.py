"""Refines shape, pose, texture and light together against the photo's pixels, as a morphable model does."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.fitting.landmarks import Fit, ViewFit, jacobian, step
from recovery_engine.fitting.sight import look
from recovery_engine.geometry.fields import blur, sample
from recovery_engine.geometry.window import bounds, reduced_region
from recovery_engine.model import colour
from recovery_engine.model.face_model import FaceModel
from recovery_engine.model.shape import Modes
from recovery_engine.model.template import N_LEVELS, PIXEL_BLUR
from recovery_engine.perception.annotation import Annotation
from recovery_engine.rendering.lighting import harmonics

_STEPS = 6
_N_COMPONENTS = 80
# Cells of blur on photo and model alike, which widens the reach of a step.
_SMOOTHING = 1.0
# The luma error of one vertex, made larger for the neighbours that share it.
_SIGMA = 0.08
_OUTLIER_LUMA = 0.08


@dataclass(frozen=True)
class _Target:
    """One photo, made ready for comparison at some vertices."""

    picture: np.ndarray
    """(h, w, 3) luma and its slope across and down, for a step of one millimetre."""
    zoom: np.ndarray
    shift: np.ndarray
    """A vertex that the mesh puts at photo pixel p is read at p * zoom + shift."""
    modes: Modes
    weight: np.ndarray
    appearance: np.ndarray
    """(n, 9 + k) the mean face under each harmonic, and the first texture components."""


def refine(
    fit: Fit, images: Sequence[np.ndarray], annotations: Sequence[Annotation], model: FaceModel
) -> Fit:
    """The landmarks keep their say, so the pixels move the fit only where they are clear."""
    views = zip(fit.views, images, annotations, strict=True)
    targets = [_target(fit.identity, *view, model) for view in views]
    for _ in range(_STEPS):
        terms = [_terms(fit.identity, *pair) for pair in zip(fit.views, targets, strict=True)]
        fit = step(fit, annotations, model.shape, terms)
    return fit


def _target(
    identity: np.ndarray, view: ViewFit, image: np.ndarray, annotation: Annotation, model: FaceModel
) -> _Target:
    sight = look(identity, view, annotation, image.shape, model.shape)
    vertices = np.flatnonzero((model.template.level < N_LEVELS) & (sight.seen > 0.2))
    pixels, resolution = sight.projected[:, :2], sight.resolution
    around = bounds(pixels) + np.array([[-8], [8]]) * resolution
    part, origin, zoom = reduced_region(image, around, 1 / resolution)
    luma = colour.to_ycc(part)[..., 0]
    if resolution < 1:
        zoom = np.full(2, 1 / resolution)
        luma = cv2.resize(luma, None, fx=zoom[0], fy=zoom[1], interpolation=cv2.INTER_CUBIC)
    luma = blur(luma, _SMOOTHING)
    picture = np.dstack([luma, *(np.gradient(luma)[::-1] * (zoom * view.camera.scale)[:, None, None])])
    offsets = (model.template.spline_offsets(view.offsets, view.weight))[vertices]
    # Quarter octaves, so that few blurred copies of the model are ever made.
    softness = np.hypot(_SMOOTHING, PIXEL_BLUR * np.sqrt(max(resolution**-2 - 1, 0)))
    mean, *components = _blurred(model, round(4 * np.log2(softness)))[:, vertices]
    appearance = np.column_stack([mean[:, None] * harmonics(sight.normals[vertices]), *components])
    modes, weight = model.shape.surface.at(vertices), sight.seen[vertices] / _SIGMA
    return _Target(picture, zoom, (offsets - origin + 0.5) * zoom - 0.5, modes, weight, appearance)


@functools.lru_cache(maxsize=16)
def _blurred(model: FaceModel, quarter_octaves: int) -> np.ndarray:
    rows = np.vstack([model.texture.mean, model.texture.components[:_N_COMPONENTS]])
    return model.template.blur(rows[:, : model.template.n_vertices].T, 2 ** (quarter_octaves / 4)).T


def _terms(identity: np.ndarray, view: ViewFit, target: _Target) -> tuple[np.ndarray, np.ndarray]:
    """The normal equations for shape and pose, with texture and light solved for and eliminated."""
    pixels = view.camera.project(target.modes.points(identity, view.expression))[:, :2]
    values = sample(target.picture, pixels * target.zoom + target.shift)
    moves = jacobian(identity, view, target.modes)
    slopes = np.einsum("knd,nd->nk", moves, values[:, 1:])
    prior = np.diag(np.r_[1e-3, np.ones(target.appearance.shape[1] - 1)])
    weight = target.weight
    for _ in range(2):
        appearance = target.appearance * weight[:, None]
        gram = appearance.T @ appearance + prior
        error = target.appearance @ np.linalg.solve(gram, (values[:, 0] * weight) @ appearance) - values[:, 0]
        weighted_error, weighted_slopes = error * weight, slopes * weight[:, None]
        weight = target.weight / np.sqrt(1 + (error / _OUTLIER_LUMA) ** 2)
    shared = appearance.T @ weighted_slopes
    normal = weighted_slopes.T @ weighted_slopes - shared.T @ np.linalg.solve(gram, shared)
    return normal, weighted_error @ weighted_slopes
