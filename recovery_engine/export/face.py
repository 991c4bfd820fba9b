"""What every export is made from. A result's face.glb holds all of it, and nothing of the case."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import resize, sample
from recovery_engine.rendering.views import Portrait
from recovery_engine.texturing import provenance


@dataclass(frozen=True)
class TexturedFace:
    vertices: np.ndarray
    """(n, 3) millimetres."""
    triangles: np.ndarray
    uv: np.ndarray
    atlas: np.ndarray
    provenance: np.ndarray
    """A small picture on the same UVs, in `provenance.COLOURS` and their mixtures."""

    @cached_property
    def tinted_atlas(self) -> np.ndarray:
        return provenance.tinted(self.atlas, self.provenance)

    @cached_property
    def shares(self) -> np.ndarray:
        """(n, 3) how far each vertex is observed, mirrored and inferred, read back from the map."""
        observed, *unseen = np.array(list(provenance.COLOURS.values()))
        rest = ((self.at_vertices(self.provenance) - observed) @ np.linalg.pinv(unseen - observed)).clip(0, 1)
        return np.column_stack([(1 - rest.sum(1)).clip(0), rest])

    def at_vertices(self, picture: np.ndarray) -> np.ndarray:
        """(n, 3) colours of a picture on the UVs."""
        return sample(picture, self.uv * len(picture) - 0.5)

    def with_atlas_within(self, side: int) -> "TexturedFace":
        return replace(self, atlas=resize(self.atlas, side, side)) if len(self.atlas) > side else self

    def seen_by(self, camera: Camera, side: int) -> Portrait:
        return Portrait(self.vertices, self.triangles, self.uv, camera, side)
