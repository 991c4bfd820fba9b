"""One view of a face as measurements on the grid, each with a confidence."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from recovery_engine.fitting.landmarks import Fit, misfit
from recovery_engine.geometry.fields import ramp, sample
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.window import reduced_region
from recovery_engine.model import colour
from recovery_engine.model.shape import ShapeModel
from recovery_engine.model.template import EYE_DISTANCE_MM, GRID_EYE_DISTANCE_PX, N_LEVELS, Template
from recovery_engine.perception.annotation import Annotation, clearance, conceal
from recovery_engine.rendering.visibility import visibility

_FULL_INCIDENCE, _GRAZING_INCIDENCE = 60.0, 75.0
# Near an edge a small misfit samples the wrong surface, so trust starts 3% of the eye distance in.
_EDGE_MM = (0.03 * EYE_DISTANCE_MM, 0.07 * EYE_DISTANCE_MM)
_EYE_LENIENCE = 1.5
_ISLAND_CELLS = 7
_DEPTH_CONFIDENCE = 0.1
# The spline's stiffness for a landmark of 1 mm spread, and for a hidden one, which it holds at the fit.
_SMOOTHING, _HIDDEN_SMOOTHING = 0.004, 0.3
_GREY_CHROMA = 1 / 255


@dataclass(frozen=True)
class Observation:
    position: np.ndarray
    """(n, 3) millimetres in face space, with the fitted expression taken off."""
    position_weight: np.ndarray
    colour: np.ndarray
    """(n, 3) luma and chroma."""
    colour_weight: np.ndarray
    expression: np.ndarray
    projected: np.ndarray
    """(n, 3) each vertex's pixel in the photo, and its depth."""
    resolution: float
    """Photo pixels to a step of the grid."""

    @property
    def seen(self) -> np.ndarray:
        return self.colour_weight[:, 0]

    @property
    def is_grey(self) -> bool:
        return not self.colour_weight[:, 1:].any()

    @property
    def level(self) -> int:
        """The coarsest level of the grid that has a vertex for every pixel."""
        return int(np.clip(N_LEVELS + np.ceil(np.log2(self.resolution)), 1, N_LEVELS))


def observe(
    image: np.ndarray, annotation: Annotation, fit: Fit, model: ShapeModel, index: int = 0
) -> Observation:
    """Measure view `index` of the fit, at the projected mesh plus a spline of what the fit left over."""
    view, template = fit.views[index], model.template
    camera = view.camera
    surface = model.surface.points(fit.identity, view.expression)
    projected = camera.project(surface)
    smoothing = _SMOOTHING / np.maximum(view.weight, _SMOOTHING / _HIDDEN_SMOOTHING)
    projected[:, :2] += template.spline(misfit(fit.identity, view, annotation, model), smoothing)

    normals = template.smooth_normals(vertex_normals(surface, template.triangles))
    seen = ramp(camera.incidence(surface, normals), _GRAZING_INCIDENCE, _FULL_INCIDENCE)
    seen *= _clear_of_edges(projected, camera.scale, image.shape, annotation, model)
    seen = _without_islands(seen, template)

    resolution = camera.scale * EYE_DISTANCE_MM / GRID_EYE_DISTANCE_PX
    values = colour.to_ycc(photo_at(image, annotation, projected[:, :2], 1 / resolution))
    has_colour = (np.abs(values[:, 1:]).max(1) @ seen) > _GREY_CHROMA * seen.sum()
    by_pose = expit([(45 - abs(camera.yaw)) / 10, (30 - abs(camera.pitch)) / 5])
    return Observation(
        position=camera.unproject(projected) - model.surface.movement(view.expression),
        position_weight=np.maximum(seen[:, None] * [*by_pose, 0], _DEPTH_CONFIDENCE),
        colour=values,
        colour_weight=seen[:, None] * [1, has_colour, has_colour],
        expression=view.expression,
        projected=projected,
        resolution=resolution,
    )


def photo_at(image: np.ndarray, annotation: Annotation, points: np.ndarray, zoom: float) -> np.ndarray:
    """RGB at (..., 2) points, of which there are `zoom` to a pixel. Sparser ones get an average."""
    flat = points.reshape(-1, 2)
    x, y, width, height = cv2.boundingRect(flat.astype(np.float32, copy=False))
    part, origin, zooms = reduced_region(
        conceal(image, annotation.mask), np.array([[x, y], [x + width, y + height]]), zoom
    )
    places = points * zooms.astype(np.float32) + ((0.5 - origin) * zooms - 0.5).astype(np.float32)
    return sample(part, places, cv2.INTER_CUBIC)


def _clear_of_edges(
    projected: np.ndarray, scale: float, shape: tuple[int, ...], annotation: Annotation, model: ShapeModel
) -> np.ndarray:
    """1 for a vertex well clear of the outline, the background, depth edges and the mask; 0 for one behind."""
    sight = visibility(projected, model.template.triangles, scale, model.template.near_mouth)
    pixels = projected[:, :2]
    size = float(np.ptp(pixels, axis=0).max())
    room = sight.to_outline
    if annotation.silhouette:
        room = np.minimum(room, annotation.silhouette.inset(pixels) / scale)
    # The eyes are placed better than the rest, and a far eye is often all but on the outline.
    room = np.minimum(room, sight.to_depth_edge) * (1 + _EYE_LENIENCE * model.template.near_eyes)
    # A pixel that straddles the mask's edge mixes both sides.
    to_hidden = (clearance(pixels, shape, annotation.mask, size) - 0.5) / scale
    return ramp(np.minimum(room, to_hidden), *_EDGE_MM) * sight.unblocked


def _without_islands(seen: np.ndarray, template: Template) -> np.ndarray:
    """A sliver between two edges is as likely the wrong surface as the right one."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_ISLAND_CELLS,) * 2)
    cores = cv2.morphologyEx(template.to_picture(seen), cv2.MORPH_OPEN, disc)
    return np.minimum(seen, template.from_picture(cv2.dilate(cores, disc)))
