"""A turned square of a photo, resampled to a fixed size."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

# The last step then still averages two pixels or more, and blurs no more than one step would.
_HALVED_BELOW = 0.25
_LEAST_HALVED_PX = 128


@dataclass(frozen=True)
class Window:
    x: float
    y: float
    size: float
    """Side, in pixels of the photo."""
    roll: float = 0.0

    def zoomed(self, zoom: float) -> Self:
        """The same square in the photo resized by `zoom`."""
        return replace(
            self, x=(self.x + 0.5) * zoom - 0.5, y=(self.y + 0.5) * zoom - 0.5, size=self.size * zoom
        )

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        """Photo pixels of (..., 2) points that run from 0 to 1 across the window."""
        return (points - 0.5) @ self._axes.T + (self.x, self.y)

    def from_photo(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - (self.x, self.y)) @ self._axes / self.size**2 + 0.5

    @property
    def _axes(self) -> np.ndarray:
        cos, sin = np.cos(np.radians(self.roll)), np.sin(np.radians(self.roll))
        return self.size * np.array([[cos, sin], [-sin, cos]])

    def cut(self, image: np.ndarray, side: int, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """The window as (side, side, channels), free of aliasing, and by default black beyond the photo."""
        corners = self.to_photo(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]))
        part, origin, zoom = reduced_region(image, corners, side / self.size)
        if part.size == 0:
            return np.zeros((side, side, *image.shape[2:]), image.dtype)
        first = (self.to_photo(np.full(2, 0.5 / side)) - origin + 0.5) * zoom - 0.5
        matrix = np.column_stack([self._axes / side * zoom[:, None], first])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(part, matrix, (side, side), flags=flags, borderMode=border)

    def paste(self, mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """A square boolean map of the window as a mask for a photo of `shape`."""
        return self.spread(mask.view(np.uint8) * np.uint8(255), shape) > 64

    def spread(
        self, values: np.ndarray, shape: tuple[int, ...], method: int = cv2.INTER_LINEAR
    ) -> np.ndarray:
        """A square map of the window, laid on a photo of `shape`. It is 0 beyond the window."""
        matrix = np.column_stack([self._axes / len(values), self.to_photo(np.full(2, 0.5 / len(values)))])
        return cv2.warpAffine(values, matrix, shape[1::-1], flags=method)


def bounds(points: np.ndarray) -> np.ndarray:
    """(2, c) the least and the greatest of (n, c) points. NumPy is ten times slower along the long axis."""
    return np.array([(column.min(), column.max()) for column in points.T]).T


def reduced_region(
    image: np.ndarray, points: np.ndarray, zoom: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The part of `image` around (n, 2) `points`, averaged down if `zoom` is below 1.

    Also its origin and its true zoom: photo point p is at (p - origin + 0.5) * zoom - 0.5.
    """
    margin = 3 / min(zoom, 1)
    size = np.array(image.shape[1::-1])
    low = np.clip(np.floor(points.min(0) - margin), 0, size).astype(int)
    high = np.clip(np.ceil(points.max(0) + margin), 0, size).astype(int)
    part = image[low[1] : high[1], low[0] : high[0]]
    if zoom >= 1 or part.size == 0:
        return part, low, np.ones(2)
    part, factor = halved(part, zoom)
    extent = np.array(part.shape[1::-1]) * factor
    reduced = np.maximum(np.round(extent * zoom), 1).astype(int)
    return cv2.resize(part, reduced.tolist(), interpolation=cv2.INTER_AREA), low, reduced / extent


def halved(image: np.ndarray, zoom: float) -> tuple[np.ndarray, int]:
    """The first steps towards `zoom`, and the factor that they reduce by. Odd last rows and columns are lost.

    OpenCV averages pairs of pixels ten times quicker than any other number.
    """
    factor = 1
    while zoom * factor <= _HALVED_BELOW and min(image.shape[:2]) >= _LEAST_HALVED_PX:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        factor *= 2
    return image, factor
