"""Matches the lit, textured model to the photo's pixels, as a morphable model does."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.fitting.sight import look
from recovery_engine.fitting.state import Linearised, ViewFit, jacobian, to_pixels
from recovery_engine.geometry.fields import blur, sample
from recovery_engine.geometry.window import bounds, reduced_region
from recovery_engine.model import colour
from recovery_engine.model.face_model import FaceModel
from recovery_engine.model.modes import Modes
from recovery_engine.model.topology import N_LEVELS, PIXEL_BLUR
from recovery_engine.perception.annotation import Annotation
from recovery_engine.rendering.lighting import harmonics

_N_COMPONENTS = 80
# Cells of blur on photo and model alike, which widens the reach of a step.
_SMOOTHING = 1.0
# The luma error of one vertex, made larger for the neighbours that share it.
_SIGMA = 0.08
_OUTLIER_LUMA = 0.08


@dataclass(frozen=True)
class PixelTerm:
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

    def __call__(self, identity: np.ndarray, view: ViewFit) -> Linearised:
        """Texture and light are solved for and projected out, which leaves shape and pose."""
        pixels = to_pixels(self.modes.points(identity, view.expression), view.camera)
        values = sample(self.picture, pixels * self.zoom + self.shift)
        slopes = np.einsum("knd,nd->nk", jacobian(identity, view, self.modes), values[:, 1:])
        prior = np.diag(np.r_[1e-3, np.ones(self.appearance.shape[1] - 1)] ** 0.5)
        weight = self.weight
        for _ in range(2):
            design = np.vstack([self.appearance * weight[:, None], prior])
            wanted = np.pad(
                np.column_stack([values[:, 0], slopes]) * weight[:, None], [(0, len(prior)), (0, 0)]
            )
            explained = np.linalg.solve(design.T @ design, design.T @ wanted)
            error = self.appearance @ explained[:, 0] - values[:, 0]
            weight = self.weight / np.sqrt(1 + (error / _OUTLIER_LUMA) ** 2)
        left_over = wanted - design @ explained
        return Linearised(-left_over[:, 0], left_over[:, 1:].T)


def pixel_term(
    identity: np.ndarray, view: ViewFit, image: np.ndarray, annotation: Annotation, model: FaceModel
) -> PixelTerm:
    sight = look(identity, view, annotation, image.shape, model.shape)
    vertices = np.flatnonzero((model.topology.level < N_LEVELS) & (sight.seen > 0.2))
    pixels, resolution = sight.projected[:, :2], sight.resolution
    around = bounds(pixels) + np.array([[-8], [8]]) * resolution
    part, origin, zoom = reduced_region(image, around, 1 / resolution)
    luma = colour.to_ycc(part)[..., 0]
    if resolution < 1:
        zoom = np.full(2, 1 / resolution)
        luma = cv2.resize(luma, None, fx=zoom[0], fy=zoom[1], interpolation=cv2.INTER_CUBIC)
    luma = blur(luma, _SMOOTHING)
    picture = np.dstack([luma, *(np.gradient(luma)[::-1] * (zoom * view.camera.scale)[:, None, None])])
    offsets = (model.topology.spline_offsets(view.offsets, view.weight))[vertices]
    # Quarter octaves, so that few blurred copies of the model are ever made.
    softness = np.hypot(_SMOOTHING, PIXEL_BLUR * np.sqrt(max(resolution**-2 - 1, 0)))
    mean, *components = _blurred(model, round(4 * np.log2(softness)))[:, vertices]
    appearance = np.column_stack([mean[:, None] * harmonics(sight.normals[vertices]), *components])
    modes, weight = model.shape.surface.at(vertices), sight.seen[vertices] / _SIGMA
    return PixelTerm(picture, zoom, (offsets - origin + 0.5) * zoom - 0.5, modes, weight, appearance)


@functools.lru_cache(maxsize=16)
def _blurred(model: FaceModel, quarter_octaves: int) -> np.ndarray:
    rows = np.vstack([model.texture.mean, model.texture.components[:_N_COMPONENTS]])
    return model.topology.blur(rows[:, : model.topology.n_vertices].T, 2 ** (quarter_octaves / 4)).T
