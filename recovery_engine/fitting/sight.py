"""Where a fitted face falls in its photo, and how well each part of it is seen."""

from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.fitting.state import ViewFit
from recovery_engine.geometry.fields import ramp
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.window import bounds
from recovery_engine.model.shape import ShapeModel
from recovery_engine.model.topology import CELL_MM, EYE_DISTANCE_MM, Topology
from recovery_engine.perception.annotation import Annotation, clearance
from recovery_engine.rendering.visibility import Visibility

GRAZING = (75.0, 60.0)
"""Degrees of incidence at which trust in a pixel starts, and is whole."""
# Near an edge a small misfit samples the wrong surface, so trust starts 3% of the eye distance in.
_EDGE_MM = (0.03 * EYE_DISTANCE_MM, 0.07 * EYE_DISTANCE_MM)
_MASK_EDGE_MM = (0.01 * EYE_DISTANCE_MM, 0.04 * EYE_DISTANCE_MM)
# The eyes are placed better than the rest, and a far eye is often all but on the outline.
_EYE_LENIENCE = 1.5
_ISLAND_CELLS = 7


@dataclass(frozen=True)
class Sight:
    projected: np.ndarray
    """(n, 3) each vertex's pixel in the photo, and its depth."""
    normals: np.ndarray
    seen: np.ndarray
    """(n,) confidence, 0 to 1, that this pixel shows this vertex."""
    facing: np.ndarray
    """(n,) the same, were nothing masked."""
    squareness: np.ndarray
    """(n,) the cosine of the incidence."""
    resolution: float
    """Photo pixels to a step of the grid."""

    @property
    def hidden_fraction(self) -> float:
        """The share of the face in view that the mask or the frame's edge cuts off."""
        return float(1 - self.seen.sum() / max(self.facing.sum(), 1))


def look(
    identity: np.ndarray, view: ViewFit, annotation: Annotation, shape: tuple[int, ...], model: ShapeModel
) -> Sight:
    """The projected mesh, plus a spline of what the fit left over at the landmarks."""
    camera, topology = view.camera, model.topology
    surface = model.surface.points(identity, view.expression)
    projected = camera.project(surface)
    projected[:, :2] += topology.spline_offsets(view.offsets, view.weight)
    pixels, normals = projected[:, :2], topology.smooth_normals(vertex_normals(surface, topology.triangles))

    sight = Visibility(projected, topology.triangles, camera.scale, topology.near_mouth)
    # A pixel that straddles an edge mixes both sides.
    half_pixel = 0.5 / camera.scale
    # The length of a nose is uncertain, and the further the face turns, the more that moves its edge.
    to_depth_edge = sight.to_depth_edge / (1 + ramp(abs(camera.yaw), 15, 35) * (1 - topology.near_eyes))
    room = sight.to_outline
    if annotation.silhouette:
        room = np.minimum(room, annotation.silhouette.inset(pixels) / camera.scale)
    room = np.minimum(room - half_pixel, to_depth_edge) * (1 + _EYE_LENIENCE * topology.near_eyes)
    incidence = camera.incidence(surface, normals)
    facing = _without_islands(ramp(room, *_EDGE_MM) * sight.unblocked * ramp(incidence, *GRAZING), topology)
    to_hidden = (
        clearance(pixels, shape, annotation.mask, float(np.ptp(bounds(pixels), axis=0).max())) / camera.scale
    )
    seen = facing * ramp(to_hidden - half_pixel, *_MASK_EDGE_MM)
    return Sight(projected, normals, seen, facing, np.cos(np.radians(incidence)), camera.scale * CELL_MM)


def _without_islands(seen: np.ndarray, topology: Topology) -> np.ndarray:
    """A sliver between two edges is as likely the wrong surface as the right one."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_ISLAND_CELLS,) * 2)
    cores = cv2.morphologyEx(topology.to_picture(seen), cv2.MORPH_OPEN, disc)
    return np.minimum(seen, topology.from_picture(cv2.dilate(cores, disc)))
