"""Where each part of the texture came from."""

from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.geometry.fields import resize
from recovery_engine.geometry.mesh import vertex_areas
from recovery_engine.model.topology import Topology

COLOURS = {"observed": (255, 255, 255), "mirrored": (230, 159, 0), "inferred": (61, 139, 255)}
_PALE = (255 * (0.3 + 0.7 * np.linspace(0, 1, 256) ** 0.7)).round().astype(np.uint8)


@dataclass(frozen=True)
class Provenance:
    shares: np.ndarray
    """(n, 3) how far each vertex is observed, mirrored and inferred. A row sums to 1."""
    fractions: dict[str, float]
    """The same over the whole face, by area."""

    @property
    def colours(self) -> np.ndarray:
        return self.shares @ np.array(list(COLOURS.values()))


def trace(
    seen: np.ndarray, mirrored: np.ndarray, resolution: np.ndarray, vertices: np.ndarray, topology: Topology
) -> Provenance:
    """Where a photo has fewer pixels than the grid has vertices, the detail between them is inferred."""
    sharpness = np.minimum(resolution, 1)
    from_photo = np.column_stack([seen * sharpness, (1 - seen) * mirrored * sharpness[topology.mirror]])
    shares = np.column_stack([from_photo, 1 - from_photo.sum(1)])
    fractions = np.average(shares, 0, vertex_areas(vertices, topology.triangles))
    return Provenance(shares, dict(zip(COLOURS, fractions.tolist(), strict=True)))


def flat_map(observed: np.ndarray) -> np.ndarray:
    """The colours of a picture of how far each part is observed, where the rest is inferred."""
    white, blue = np.array(COLOURS["observed"]), np.array(COLOURS["inferred"])
    return (blue + observed[..., None] * (white - blue)).round().astype(np.uint8)


def tinted(atlas: np.ndarray, flat_map: np.ndarray) -> np.ndarray:
    """The atlas in pale grey, under the colours of a coarser map of its provenance."""
    pale = cv2.cvtColor(cv2.LUT(cv2.cvtColor(atlas, cv2.COLOR_RGB2GRAY), _PALE), cv2.COLOR_GRAY2RGB)
    return cv2.multiply(pale, resize(flat_map, atlas.shape[1], len(atlas)), scale=1 / 255)
