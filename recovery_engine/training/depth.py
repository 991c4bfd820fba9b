"""Learns how a fit's depth errs on real people, from those who also have a photo of their profile."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.fitting.landmarks import Fit, fit
from recovery_engine.inputs import View, prepare
from recovery_engine.model.shape import TURNED_YAW, ShapeModel
from recovery_engine.model.template import SIDE
from recovery_engine.training.profiles import NOSE_TIP, mesh_profile, profile_edges, profile_gaps
from recovery_engine.training.progress import Progress

_FEWEST_PEOPLE = 20
# The error of one millimetre of profile, made larger for the neighbours that share it.
_GAP_SIGMA_MM = 1.5
# Chosen by cross-validation over people.
_RIDGE = 8.0
_STRONGEST_EXPRESSION = 0.3

Example = tuple[bool, np.ndarray, np.ndarray]
"""Whether the photo is turned, the identity fitted to it, and the modes whose depth that fit lacks."""


def learn_depth_correction(paths: Sequence[Path], shape: ShapeModel, progress: Progress) -> np.ndarray:
    """A person is a folder with a photo named *left_profile. With too few of them nothing is corrected."""
    folders = sorted({path.parent for path in paths if path.stem.endswith("left_profile")})
    if len(folders) < _FEWEST_PEOPLE:
        return shape.depth_correction
    advance, examples = progress("Measuring depth against profiles", len(folders)), list[Example]()
    for folder in folders:
        photos = [path for path in paths if path.parent == folder and not path.stem.endswith("_profile")]
        examples += _examples(photos, profile_edges(folder), shape)
        advance()
    return _regress(examples, len(shape.surface.identity))


def _regress(examples: list[Example], n_modes: int) -> np.ndarray:
    maps = []
    for wanted in (False, True):
        chosen = [np.r_[identity, 1, lack] for turned, identity, lack in examples if turned == wanted]
        inputs, lacks = np.split(np.reshape(chosen, (-1, 2 * n_modes + 1)), [n_modes + 1], axis=1)
        maps.append(np.linalg.solve(inputs.T @ inputs + _RIDGE * np.eye(n_modes + 1), inputs.T @ lacks))
    return np.array(maps)


def _examples(photos: list[Path], edges: list[np.ndarray], shape: ShapeModel) -> Iterator[Example]:
    for path in photos:
        with contextlib.suppress(InputError):
            fitted = fit([prepare(View(path), look_for_occlusion=False).annotation], shape)
            view = fitted.views[0]
            if view.expression.max() < _STRONGEST_EXPRESSION:
                lack = np.mean([_lacking_modes(fitted, edge, shape) for edge in edges], axis=0)
                yield abs(view.camera.yaw) > TURNED_YAW / 2, fitted.identity, lack


def _lacking_modes(fitted: Fit, edge: np.ndarray, shape: ShapeModel) -> np.ndarray:
    """The likeliest modes whose depth, with some similarity, closes the gap to the real profile."""
    view, template = fitted.views[0], shape.template
    vertices = shape.surface.points(fitted.identity, view.expression)
    profile = mesh_profile(vertices, template)
    normals = np.gradient(profile, axis=0)[:, ::-1] * [-1, 1]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    midline = np.flatnonzero(template.cells[:, 0] == SIDE // 2)
    drop = vertices[template.landmark_vertices[NOSE_TIP], 1] - vertices[midline, 1]
    nearest = midline[np.abs(profile[:, 1:] - drop).argmin(1)]
    by_mode = -shape.surface.identity[:, nearest, 2].T * normals[:, :1]
    by_similarity = np.column_stack(
        [normals, *((normals * move).sum(1) for move in (profile, profile[:, ::-1] * [-1, 1]))]
    )
    design = np.hstack([by_mode, by_similarity]) / _GAP_SIGMA_MM
    gaps = (profile_gaps(profile, edge, view.camera.scale) * normals).sum(1).clip(-4, 4) / _GAP_SIGMA_MM
    prior = np.diag(np.r_[np.ones(len(fitted.identity)), np.zeros(4)])
    return np.linalg.solve(design.T @ design + prior, design.T @ gaps)[:-4]
