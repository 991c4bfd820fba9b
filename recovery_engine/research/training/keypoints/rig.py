"""The ICT head with the network's keypoints on it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import ramp
from recovery_engine.model import schemes
from recovery_engine.model.face_model import default_model
from recovery_engine.model.head import N_EAR_KEYPOINTS
from recovery_engine.model.modes import Modes
from recovery_engine.rendering.visibility import Visibility
from recovery_engine.research.training import correspondence
from recovery_engine.research.training.head import Head, read_head

# Of each side of the head.
_N_FACE, _N_SKULL_AND_NECK = 76, 20
# Seen from the side, an ear is an ellipse that leans back.
_EAR_Y, _EAR_Z, _EAR_LEAN, _EAR_RADII = 2.0, -63.0, 0.25, (33.0, 20.0)
_LOWEST_MM = -125.0
_TOOTH_DEPTH_MM = 15.0


@dataclass(frozen=True)
class Rig:
    head: Head
    attachment: sparse.csr_array
    """Takes the head's vertices to the face's 468 landmarks."""
    landmark_mirror: np.ndarray

    @cached_property
    def n_skin(self) -> int:
        return self.head.parts["head_neck"].stop

    @cached_property
    def skin_triangles(self) -> np.ndarray:
        return self.head.triangles[(self.head.triangles < self.n_skin).all(1)]

    @cached_property
    def mirror(self) -> np.ndarray:
        mean = self.head.modes.mean
        return KDTree(mean).query(mean * [-1, 1, 1])[1]

    @cached_property
    def ears(self) -> np.ndarray:
        """(n,) which vertices lie on an ear."""
        return self.ear_zone(self.head.modes.mean) == 1

    def ear_zone(self, points: np.ndarray) -> np.ndarray:
        """1 for (n, 3) points on an ear, fading to 0 around it."""
        x, y, z = points.T
        up, back = y - _EAR_Y, z - _EAR_Z + _EAR_LEAN * (y - _EAR_Y)
        return ramp(np.hypot(up / _EAR_RADII[0], back / _EAR_RADII[1]), 1.5, 1) * (np.abs(x) > 50)

    @cached_property
    def face_landmarks(self) -> np.ndarray:
        """The landmarks that are keypoints: iBUG's, the midline, and others spread evenly between them."""
        points, mirror = self.attachment @ self.head.modes.mean, self.landmark_mirror
        own = np.arange(len(points))
        left = points[:, 0] >= points[mirror, 0]
        chosen = np.union1d(schemes.IBUG[left[schemes.IBUG]], np.flatnonzero(mirror == own))
        chosen = _spread(points, np.flatnonzero(left), chosen, _N_FACE + int((mirror == own).sum()) // 2)
        return np.union1d(chosen, mirror[chosen])

    @cached_property
    def head_vertices(self) -> np.ndarray:
        """The vertices that are keypoints: of the left ear, the right ear, and then the skull and neck."""
        mean = self.head.modes.mean[: self.n_skin]
        to_face = KDTree(self.attachment @ self.head.modes.mean).query(mean)[0]
        outermost = Visibility(Camera(-90).project(mean), self.skin_triangles, 1, mean[:, 0] < -1e3).unblocked
        ears, left = self.ears[: self.n_skin], mean[:, 0] > 8
        ear = np.flatnonzero(ears & left & outermost)
        rest = np.flatnonzero(left & ~ears & (to_face > 22) & (mean[:, 1] > _LOWEST_MM))
        ear, rest = (
            _spread(mean, ear, ear[:1], N_EAR_KEYPOINTS),
            _spread(mean, rest, rest[:1], _N_SKULL_AND_NECK),
        )
        return np.r_[ear, self.mirror[ear], rest, self.mirror[rest]]

    @cached_property
    def to_keypoints(self) -> sparse.csr_array:
        """Takes the head's vertices to the keypoints."""
        every = sparse.eye_array(len(self.head.modes.mean), format="csr")
        return sparse.csr_array(
            sparse.vstack([self.attachment[self.face_landmarks], every[self.head_vertices]])
        )

    @cached_property
    def keypoint_mirror(self) -> np.ndarray:
        points = self.to_keypoints @ self.head.modes.mean
        return KDTree(points).query(points * [-1, 1, 1])[1]

    @cached_property
    def outer_triangles(self) -> np.ndarray:
        """Skin, eyeballs and front teeth: all that a camera sees."""
        parts, mean = self.head.parts, self.head.modes.mean
        shown = np.zeros(len(mean), bool)
        for name in ("face", "head_neck", "mouth_socket", "eye_sockets", "sclera_left", "sclera_right"):
            shown[parts[name]] = True
        shown[parts["teeth"]] = mean[parts["teeth"], 2] > mean[parts["teeth"], 2].max() - _TOOTH_DEPTH_MM
        return self.head.triangles[shown[self.head.triangles].all(1)]


def read_rig(path: Path) -> Rig:
    head, shape = read_head(path), default_model().shape
    skin = correspondence.outer_skin(head)
    parted = head.expression(jawOpen=correspondence.JAW_OPEN)
    attachment = skin.attach(shape.landmarks.mean + shape.landmarks.movement(parted))
    return Rig(head, attachment, shape.topology.landmark_mirror)


def carried(matrix: sparse.csr_array, modes: Modes) -> Modes:
    """The modes of points that are mixtures of other points."""
    identity, expression = (
        np.array([matrix @ mode for mode in each], np.float32) for each in (modes.identity, modes.expression)
    )
    return Modes((matrix @ modes.mean).astype(np.float32), identity, expression)


def _spread(points: np.ndarray, among: np.ndarray, start: np.ndarray, count: int) -> np.ndarray:
    """Farthest-point sampling."""
    chosen = start.tolist()
    while len(chosen) < count:
        chosen.append(among[KDTree(points[chosen]).query(points[among])[0].argmax()])
    return np.array(chosen)
