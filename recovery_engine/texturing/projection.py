"""The textured face, drawn where it lies in its photo."""

from dataclasses import dataclass

import numpy as np

from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.raster import rasterise
from recovery_engine.geometry.window import bounds
from recovery_engine.model.topology import Topology
from recovery_engine.representation.observation import Observation

_MARGIN_PX = 3


@dataclass(frozen=True)
class Drawing:
    region: tuple[slice, slice]
    """Of the photo. The arrays cover it, enlarged."""
    face: np.ndarray
    """RGB in the photo's own light."""
    covered: np.ndarray
    seen: np.ndarray

    def enlarged_region(self, factor: int) -> tuple[slice, slice]:
        rows, columns = (slice(span.start * factor, span.stop * factor) for span in self.region)
        return rows, columns


def draw(
    atlas: np.ndarray, view: Observation, shape: tuple[int, ...], factor: int, topology: Topology
) -> Drawing:
    """In a photo of `shape` that is enlarged by `factor`."""
    projected = view.sight.projected
    corners = bounds(projected[:, :2]) + np.array([[-_MARGIN_PX], [_MARGIN_PX + 1]])
    low, high = np.clip(corners, 0, shape[1::-1]).astype(int)
    placed = np.column_stack([(projected[:, :2] - low + 0.5) * factor - 0.5, projected[:, 2]])
    raster = rasterise(placed, topology.triangles, *(high - low) * factor)
    layers = raster.interpolate(
        np.column_stack([topology.uv * len(atlas) - 0.5, view.light.shading, view.seen])
    )
    face = (sample(atlas, layers[..., :2]) * layers[..., 2:5]).clip(0, 255)
    return Drawing((slice(low[1], high[1]), slice(low[0], high[0])), face, raster.covered, layers[..., 5])
