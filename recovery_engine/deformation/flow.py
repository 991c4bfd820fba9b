"""What both optical flows share: the pyramid, the warping and the relaxation.

A flow is (h, w, 2) pixels, x then y, such that `second` at x + flow(x) shows what `first` shows at x.
"""

import functools
from collections.abc import Callable, Sequence

import cv2
import numba
import numpy as np

from recovery_engine.geometry.fields import resize, sample

Influence = Callable[[np.ndarray], np.ndarray]
"""The weight of each error in least squares: psi(x) / x of a penalty, scaled to be 1 at 0."""
Round = tuple[Influence, Influence]
"""For the differences in brightness, and for those between neighbours' flows."""

_COARSEST_PX = 12
_SWEEPS, _OVER_RELAXATION = 10, 1.8
_LONGEST_STEP_PX = 1.0  # the pictures are taken to be linear, which holds no further


@functools.cache
def lattice(height: int, width: int) -> np.ndarray:
    """(h, w, 2) each pixel's own place."""
    places = np.ascontiguousarray(np.indices((height, width), np.float32)[::-1].transpose(1, 2, 0))
    places.flags.writeable = False
    return places


def warped(picture: np.ndarray, flow: np.ndarray) -> np.ndarray:
    return sample(picture, lattice(*flow.shape[:2]) + flow)


def slopes(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Across and down."""
    return (
        cv2.Sobel(picture, cv2.CV_32F, 1, 0, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE),
        cv2.Sobel(picture, cv2.CV_32F, 0, 1, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE),
    )


def coarse_to_fine(
    first: np.ndarray,
    second: np.ndarray,
    weight: np.ndarray | None,
    smoothness: float,
    rounds: Sequence[Round],
    n_levels: int,
) -> np.ndarray:
    """Each round warps, linearises and reweights once. Where `weight` is 0 the pictures have no say."""
    weight = np.ones_like(first) if weight is None else weight
    levels = [[np.ascontiguousarray(each, np.float32) for each in (first, second, weight)]]
    while len(levels) < n_levels and min(levels[-1][0].shape) >= 2 * _COARSEST_PX:
        height, width = levels[-1][0].shape
        softened = (cv2.GaussianBlur(each, (3, 3), 0) for each in levels[-1])
        levels.append([resize(each, width // 2, height // 2) for each in softened])
    flow = np.zeros((*levels[-1][0].shape, 2), np.float32)
    for first, second, weight in reversed(levels):
        flow = resize(flow, *first.shape[::-1]) * np.float32(len(first) / len(flow))
        for influences in rounds:
            flow = _improved(flow, first, second, weight, smoothness, influences)
    return flow


def _improved(
    flow: np.ndarray, first: np.ndarray, second: np.ndarray, weight: np.ndarray, smoothness: float, of: Round
) -> np.ndarray:
    moved = warped(second, flow)
    error, (dx, dy) = moved - first, slopes((first + moved) / 2)
    # With a border of one pixel, which nothing is tied to.
    u, v, right, below = np.zeros((4, first.shape[0] + 2, first.shape[1] + 2), np.float32)
    inner = np.s_[1:-1, 1:-1]
    u[inner], v[inner] = start_u, start_v = cv2.split(flow)
    for ties, axis in ((right[1:-1, 1:-2], 1), (below[1:-2, 1:-1], 0)):
        ties[:] = smoothness * of[1](cv2.magnitude(np.diff(start_u, axis=axis), np.diff(start_v, axis=axis)))
    _relax(u, v, right, below, dx, dy, error - dx * start_u - dy * start_v, weight * of[0](error))
    return flow + (cv2.merge([u[inner], v[inner]]) - flow).clip(-_LONGEST_STEP_PX, _LONGEST_STEP_PX)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _relax(
    u: np.ndarray,
    v: np.ndarray,
    right: np.ndarray,
    below: np.ndarray,
    dx: np.ndarray,
    dy: np.ndarray,
    dt: np.ndarray,
    trust: np.ndarray,
) -> None:
    """Over-relaxation of the linear equations, on the two colours of a chessboard in turn."""
    height, width = dt.shape
    one, two, rate = np.uint64(1), np.uint64(2), np.float32(_OVER_RELAXATION)
    for sweep in range(2 * _SWEEPS):
        # Unsigned, so that no index is checked for counting from the end.
        for row in range(height):
            for column in range((row + sweep) % 2, width, 2):
                i, j = np.uint64(row), np.uint64(column)
                y, x = i + one, j + one
                east, west, south, north = right[y, x], right[y, j], below[y, x], below[i, x]
                ties = east + west + south + north
                mean_u = (
                    east * u[y, j + two] + west * u[y, j] + south * u[i + two, x] + north * u[i, x]
                ) / ties
                mean_v = (
                    east * v[y, j + two] + west * v[y, j] + south * v[i + two, x] + north * v[i, x]
                ) / ties
                across, down = dx[i, j], dy[i, j]
                error = dt[i, j] + across * mean_u + down * mean_v
                pull = trust[i, j] * error / (ties + trust[i, j] * (across * across + down * down))
                u[y, x] += rate * (mean_u - across * pull - u[y, x])
                v[y, x] += rate * (mean_v - down * pull - v[y, x])
