"""The recovered face, blended back into its photo."""

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, ramp, resize, sample
from recovery_engine.model.template import Template
from recovery_engine.representation.observation import Observation
from recovery_engine.rendering.raster import rasterise

MAX_PIXELS = 16_000_000


def enlargement(shape: tuple[int, ...], resolution: float) -> int:
    """The whole factor that gives the face about a pixel to a vertex, within the limit of size."""
    return max(1, min(round(1 / resolution), int(np.sqrt(MAX_PIXELS / (shape[0] * shape[1])))))


def restore(
    image: np.ndarray, mask: np.ndarray | None, view: Observation, atlas: np.ndarray, template: Template
) -> np.ndarray:
    """The photo, with the face drawn over its hidden area, and over all of it where it has been enlarged."""
    factor = enlargement(image.shape, view.resolution)
    restored = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
    if mask is None and factor == 1:
        return restored
    pixels = (view.projected[:, :2] + 0.5) * factor - 0.5
    low, high = np.clip([pixels.min(0), pixels.max(0) + 1], 0, restored.shape[1::-1]).astype(int)
    region = np.s_[low[1] : high[1], low[0] : high[0]]
    raster = rasterise(np.c_[pixels - low, view.projected[:, 2]], template.triangles, *(high - low))
    face = sample(atlas, raster.interpolate(template.uv * len(atlas) - 0.5))
    cell = view.resolution * factor
    opacity = raster.interpolate(view.seen[:, None])[..., 0] * (factor > 1)
    if mask is not None:
        hidden = resize(mask.astype(np.float32), *restored.shape[1::-1])[region]
        opacity = np.maximum(opacity, ramp(blur(hidden, cell), 0, 0.3))
    opacity *= ramp(blur(raster.covered.astype(np.float32), 0.7 * cell), 0.5, 1) * raster.covered
    restored[region] = (
        restored[region] + opacity[..., None] * (face.astype(np.float32) - restored[region])
    ).round()
    return restored
