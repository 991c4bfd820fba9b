"""Where each part of the texture came from."""

from dataclasses import dataclass

import numpy as np

from recovery_engine.geometry.mesh import vertex_areas
from recovery_engine.model.template import Template

COLOURS = {"observed": (255, 255, 255), "mirrored": (230, 159, 0), "inferred": (61, 139, 255)}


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
    seen: np.ndarray, mirrored: np.ndarray, resolution: np.ndarray, vertices: np.ndarray, template: Template
) -> Provenance:
    """Where a photo has fewer pixels than the grid has vertices, the detail between them is inferred."""
    sharpness = np.minimum(resolution, 1)
    from_photo = np.column_stack([seen * sharpness, (1 - seen) * mirrored * sharpness[template.mirror]])
    shares = np.column_stack([from_photo, 1 - from_photo.sum(1)])
    fractions = np.average(shares, 0, vertex_areas(vertices, template.triangles))
    return Provenance(shares, dict(zip(COLOURS, fractions.tolist(), strict=True)))
