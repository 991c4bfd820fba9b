"""Real photos, labelled by the fit. Each also lends its colours to the rendered heads."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from recovery_engine.fitting.state import ViewFit
from recovery_engine.geometry.fields import blur, ramp, sample
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.raster import rasterise
from recovery_engine.geometry.window import Window
from recovery_engine.model.face_model import default_model
from recovery_engine.perception import networks
from recovery_engine.perception.annotation import Annotation
from recovery_engine.perception.keypoints import CENTRE
from recovery_engine.research.training.keypoints.examples import (
    PX_PER_MM,
    SIDE,
    Example,
    Puppet,
    centred,
    unblocked,
)

_OFFSET_REACH_MM = 9.0
_SEGMENTED_MM = 340.0
_TRUST_BEYOND_FACE = 0.25
_PLAIN_LEVELS = 60


@dataclass(frozen=True)
class Skin:
    colours: np.ndarray
    """(n, 3) uint8, for the puppet's vertices."""
    seen: np.ndarray
    """(n,) 0 to 1."""
    expression: np.ndarray


class Labeller:
    def __init__(self, puppet: Puppet) -> None:
        self.puppet, mean = puppet, puppet.modes.mean
        self._reach = np.exp(
            -cdist(mean, puppet.to_landmarks @ mean, "sqeuclidean") / 2 / _OFFSET_REACH_MM**2
        )
        self._reach = self._reach.astype(np.float32)
        self._is_of_face = np.arange(puppet.to_keypoints.shape[0]) < len(puppet.rig.face_landmarks)

    def __call__(
        self, image: np.ndarray, annotation: Annotation, identity: np.ndarray, view: ViewFit
    ) -> tuple[Example, Skin]:
        puppet, camera = self.puppet, view.camera
        vertices = puppet.fitted_modes.points(identity, view.expression)
        projected = centred(camera).project(vertices)
        x, y = camera.project(CENTRE)[0, :2]
        window = Window(x, y, SIDE / PX_PER_MM * camera.scale, camera.roll)
        shares = np.minimum(view.weight, 1).astype(np.float32)
        offsets = view.offsets
        if view.profile:
            offsets, shares = (each[default_model().topology.landmark_vertices] for each in view.profile)
        moves = self._reach @ np.c_[offsets * shares[:, None], shares].astype(np.float32)
        pixels = camera.project(vertices)[:, :2] + moves[:, :2] / (moves[:, 2:] + 0.3)
        projected[:, :2] = window.from_photo(pixels) * SIDE - 0.5
        raster = rasterise(projected, puppet.triangles, SIDE, SIDE)
        picture = window.cut(image, SIDE)
        to_frame = np.minimum(pixels, np.array(image.shape[1::-1]) - pixels).min(1) / camera.scale

        points = puppet.to_keypoints @ projected
        visible = unblocked(points, raster) & (puppet.to_keypoints @ to_frame > 0)
        trust = np.where(self._is_of_face, 1, _TRUST_BEYOND_FACE * bool(annotation.keypoints))
        opacity = np.ones((SIDE, SIDE, 1))
        if annotation.silhouette and annotation.from_keypoints and np.ptp(image[:, :8]) < _PLAIN_LEVELS:
            # A studio's backdrop would be learnt with its people.
            grid = window.to_photo((np.indices((SIDE, SIDE)).T + 0.5) / SIDE)
            opacity = (annotation.silhouette.inset(grid)[..., None] / camera.scale * PX_PER_MM + 0.5).clip(
                0, 1
            )
        opaque = (np.dstack([picture, np.full((SIDE, SIDE), 255)]) * opacity).astype(np.uint8)
        example = Example(
            opaque, points[:, :2], visible, trust, puppet.to_landmarks @ projected[:, :2], camera.yaw
        )

        incidence = camera.incidence(vertices, vertex_normals(vertices, puppet.triangles))
        around = Window(x, y, _SEGMENTED_MM * camera.scale, camera.roll)
        person = cv2.erode(networks.segment_person(image, around), np.ones((5, 5)))
        seen = unblocked(projected, raster) * ramp(incidence, 80, 55) * ramp(to_frame, 1, 8)
        seen *= ramp(sample(person, around.from_photo(pixels) * len(person)), 0.5, 0.9)
        sharp = window.cut(image, 2 * SIDE)
        colours = sample(blur(sharp, 0.6), 2 * projected[:, :2] + 0.5)
        return example, Skin(colours, seen.astype(np.float16), view.expression)
