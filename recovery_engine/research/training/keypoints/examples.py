"""A picture of a head with its keypoints, and the mesh on which such pictures are made."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.raster import Raster
from recovery_engine.model.face_model import default_model
from recovery_engine.model.modes import Modes
from recovery_engine.model.transfer import in_identity_of
from recovery_engine.perception.keypoints import CENTRE
from recovery_engine.research.training.keypoints.rig import Rig, carried

SIDE, PX_PER_MM = 192, 0.6
_DEPTH_TOLERANCE_MM = 7.0


@dataclass(frozen=True)
class Example:
    """Upright and centred, at `PX_PER_MM`."""

    picture: np.ndarray
    """(SIDE, SIDE, 4) uint8. Where the fourth channel is 0, any background may be put."""
    points: np.ndarray
    visible: np.ndarray
    trust: np.ndarray
    """(n,) 1 where a point is exact, and less where a fit has placed it."""
    landmarks: np.ndarray
    """The face's 468, by which occluders are drawn."""
    yaw: float


class Puppet:
    """What a camera can see of the rig, as a mesh of its own."""

    def __init__(self, rig: Rig) -> None:
        used, triangles = np.unique(rig.outer_triangles, return_inverse=True)
        self.rig, self.triangles = rig, triangles.reshape(-1, 3).astype(np.int32)
        self.modes, self.ears = rig.head.modes.at(used), rig.ears[used]
        self.mirror = KDTree(self.modes.mean).query(self.modes.mean * [-1, 1, 1])[1]
        self.to_keypoints, self.to_landmarks = rig.to_keypoints[:, used], rig.attachment[:, used]
        self.parts = {
            name: (part.start <= used) & (used < part.stop) for name, part in rig.head.parts.items()
        }

    @cached_property
    def fitted_modes(self) -> Modes:
        """With the identity modes of the default face model."""
        wanted = default_model().shape.landmarks
        return in_identity_of(wanted, carried(self.to_landmarks, self.modes), self.modes)

    def extend(self, colours: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """(n, 3) colours, carried on smoothly to where their weight is 0."""
        cells, shares, laplacian = self._coarse
        total = shares @ weight
        coarse = splu(sparse.csc_array(laplacian + sparse.diags_array(total + 1e-6))).solve(
            shares @ (colours * weight[:, None])
        )
        return colours * weight[:, None] + (1 - weight[:, None]) * (cells @ coarse)

    @cached_property
    def _coarse(self) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]:
        mean = self.modes.mean
        centres = mean[np.unique((mean // 14).astype(int), axis=0, return_index=True)[1]]
        distance, near = KDTree(centres).query(mean, 4)
        weights = 1 / (distance + 4) ** 2
        weights /= weights.sum(1, keepdims=True)
        cells = sparse.csr_array((weights.ravel(), near.ravel(), np.arange(0, near.size + 1, 4)))
        links = sparse.csr_array((cells.T @ cells > 0).astype(float))
        return cells, sparse.csr_array(cells.T), sparse.csr_array(sparse.csgraph.laplacian(links)) * 0.1


def centred(camera: Camera) -> Camera:
    """The same view as an example has it."""
    upright = Camera(camera.yaw, camera.pitch, 0, PX_PER_MM, 0, 0, camera.inverse_distance)
    x, y = (SIDE - 1) / 2 - upright.project(CENTRE)[0, :2]
    return Camera(camera.yaw, camera.pitch, 0, PX_PER_MM, x, y, camera.inverse_distance)


def unblocked(projected: np.ndarray, raster: Raster) -> np.ndarray:
    """Which of (n, 3) projected points have nothing in front of them."""
    depth = np.maximum(raster.depth, np.float32(-1e3))
    return projected[:, 2] > sample(depth, projected[:, :2]) - _DEPTH_TOLERANCE_MM
