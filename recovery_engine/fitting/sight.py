"""Where a fitted face falls in its photo, and how well each part of it is seen."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from recovery_engine.fitting import head_sight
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
    head: head_sight.HeadSight | None = None

    @property
    def hidden_fraction(self) -> float:
        """The share of the face in view that the mask or the frame's edge cuts off."""
        return float(1 - self.seen.sum() / max(self.facing.sum(), 1))


def look(
    identity: np.ndarray,
    view: ViewFit,
    annotation: Annotation,
    shape: tuple[int, ...],
    model: ShapeModel,
    whole_head: bool = False,
) -> Sight:
    """The projected mesh, plus what the fit left over at the landmarks and on the profile line."""
    camera, topology, n = view.camera, model.topology, model.topology.n_vertices
    surface = model.surface.points(identity, view.expression)
    triangles, crease = topology.triangles, topology.near_mouth
    offsets = topology.spline_offsets(view.offsets, view.weight)
    if view.profile:
        offsets += view.profile.offsets
    if keypoints := annotation.keypoints if whole_head else None:
        head = model.head
        surface = np.vstack([surface, head.around(surface, identity, view.expression)])
        beyond = head_sight.head_offsets(identity, view, keypoints, offsets[head.rim_of_face], model)
        offsets, triangles, crease = np.vstack([offsets, beyond]), head.triangles, np.r_[crease, head.on_ear]
    projected, normals = camera.project(surface), vertex_normals(surface, triangles)
    projected[:, :2] += offsets
    pixels, normals[:n] = projected[:, :2], topology.smooth_normals(normals[:n])

    sight = Visibility(projected, triangles, camera.scale, crease)
    # A pixel that straddles an edge mixes both sides.
    half_pixel = 0.5 / camera.scale
    inset = annotation.silhouette.inset(pixels) / camera.scale if annotation.silhouette else np.inf
    to_edge = np.minimum(sight.to_outline, inset)
    size = float(np.ptp(bounds(pixels[:n]), axis=0).max())
    uncovered = ramp(
        clearance(pixels, shape, annotation.mask, size) / camera.scale - half_pixel, *_MASK_EDGE_MM
    )
    incidence = camera.incidence(surface, normals)
    squareness = np.cos(np.radians(incidence))

    # The length of a nose is uncertain, and the further the face turns, the more that moves its edge.
    to_depth_edge = sight.to_depth_edge[:n] / (1 + ramp(abs(camera.yaw), 15, 35) * (1 - topology.near_eyes))
    room = np.minimum(to_edge[:n] - half_pixel, to_depth_edge) * (1 + _EYE_LENIENCE * topology.near_eyes)
    facing = ramp(room, *_EDGE_MM) * sight.unblocked[:n] * ramp(incidence[:n], *GRAZING)
    facing = _without_islands(facing, topology)
    face = Sight(
        projected[:n], normals[:n], facing * uncovered[:n], facing, squareness[:n], camera.scale * CELL_MM
    )
    # Without a silhouette, nothing tells hair from the background.
    if not (keypoints and annotation.silhouette):
        return face
    in_view, room = sight.unblocked * uncovered, np.minimum(to_edge - half_pixel, sight.to_depth_edge)
    seen = in_view[n:] * head_sight.trust(room[n:], incidence[n:], keypoints, model)
    # At its outline the scalp is seen edge-on, but the hair there still has the right colour.
    on_outline = (in_view * ramp(inset, *head_sight.EDGE_MM) * ramp(sight.to_outline, 12, 6))[n:]
    glimpsed = np.maximum(seen, on_outline * model.head.scalp)
    return replace(face, head=head_sight.HeadSight(pixels[n:], seen, squareness[n:].clip(0.3), glimpsed))


def _without_islands(seen: np.ndarray, topology: Topology) -> np.ndarray:
    """A sliver between two edges is as likely the wrong surface as the right one."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_ISLAND_CELLS,) * 2)
    cores = cv2.morphologyEx(topology.to_picture(seen), cv2.MORPH_OPEN, disc)
    return np.minimum(seen, topology.from_picture(cv2.dilate(cores, disc)))
