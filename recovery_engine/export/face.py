"""What every export is made from. A result's face.glb holds all of it, and nothing of the case."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import resize, sample
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.io.mark import DOUBT, STATEMENT
from recovery_engine.rendering.views import Portrait, portrait_camera
from recovery_engine.texturing import provenance

FACE_SHARE = 2 / 3
"""Of the height of a whole head's atlas, the square at the top that holds the face."""


@dataclass(frozen=True)
class TexturedFace:
    vertices: np.ndarray
    """(n, 3) millimetres. The face's come first, as do its triangles."""
    triangles: np.ndarray
    uv: np.ndarray
    atlas: np.ndarray
    provenance: np.ndarray
    """A small picture on the same UVs, in `provenance.COLOURS` and their mixtures."""
    is_doubtful: bool = False

    @property
    def statement(self) -> str:
        return f"{DOUBT} {STATEMENT}" if self.is_doubtful else STATEMENT

    @cached_property
    def tinted_atlas(self) -> np.ndarray:
        return provenance.tinted(self.atlas, self.provenance)

    @cached_property
    def shares(self) -> np.ndarray:
        """(n, 3) how far each vertex is observed, mirrored and inferred, read back from the map."""
        observed, *unseen = np.array(list(provenance.COLOURS.values()))
        rest = ((self.at_vertices(self.provenance) - observed) @ np.linalg.pinv(unseen - observed)).clip(0, 1)
        return np.column_stack([(1 - rest.sum(1)).clip(0), rest])

    @cached_property
    def normals(self) -> np.ndarray:
        """Vertices that lie on each other, along a seam of the atlas, have the same."""
        _, first, twin = np.unique(self.vertices.round(2) @ [1, np.pi, np.e], True, True)
        return vertex_normals(self.vertices, first[twin][self.triangles])[first[twin]]

    @property
    def has_head(self) -> bool:
        return self.atlas.shape[0] > self.atlas.shape[1]

    @cached_property
    def alone(self) -> "TexturedFace":
        """Without the skull, ears and neck."""
        if not self.has_head:
            return self
        n = int((self.uv[:, 1] < FACE_SHARE).sum())
        triangles, uv = self.triangles[(self.triangles < n).all(1)], self.uv[:n] / (1, FACE_SHARE)
        atlas, flat_map = (each[: each.shape[1]] for each in (self.atlas, self.provenance))
        return TexturedFace(self.vertices[:n], triangles, uv, atlas, flat_map, self.is_doubtful)

    def at_vertices(self, picture: np.ndarray) -> np.ndarray:
        """(n, 3) colours of a picture on the UVs."""
        return sample(picture, self.uv * picture.shape[1::-1] - 0.5)

    def with_atlas_within(self, side: int) -> "TexturedFace":
        height, width = self.atlas.shape[:2]
        return replace(self, atlas=resize(self.atlas, side, side * height // width)) if width > side else self

    def portrait(self, side: int, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Portrait:
        return self.seen_by(portrait_camera(side, yaw, pitch, roll, self.has_head), side)

    def seen_by(self, camera: Camera, side: int) -> Portrait:
        return Portrait(self.vertices, self.triangles, self.uv, camera, side)
