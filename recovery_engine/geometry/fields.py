"""Smooth operations on pictures with missing parts."""

import cv2
import numpy as np


def ramp(values: np.ndarray | float, zero: float, one: float) -> np.ndarray:
    """0 at `zero`, 1 at `one`, and a smooth step between."""
    share = np.clip((values - zero) / (one - zero), 0, 1)
    return share * share * (3 - 2 * share)


def blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma).reshape(values.shape)


def resize(values: np.ndarray, width: int, height: int) -> np.ndarray:
    method = cv2.INTER_AREA if width < values.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(values, (width, height), interpolation=method).reshape(height, width, *values.shape[2:])


def extend(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """(h, w, c) `values` where the (h, w) `weight` is 1, carried on smoothly to where it is 0 (push-pull)."""
    height, width = weight.shape
    weight = weight.astype(np.float32)
    weighted = values.astype(np.float32) * weight[..., None]
    if max(height, width) <= 2:
        background = weighted.sum((0, 1)) / max(float(weight.sum()), 1e-6)
    else:
        half = cv2.pyrDown(weight)
        means = cv2.pyrDown(weighted).reshape(*half.shape, -1) / np.maximum(half, 1e-6)[..., None]
        coarse = extend(means, np.minimum(2 * half, 1))
        background = cv2.pyrUp(coarse, dstsize=(width, height)).reshape(weighted.shape)
    return weighted + (1 - weight[..., None]) * background


def sample(picture: np.ndarray, points: np.ndarray, method: int = cv2.INTER_LINEAR) -> np.ndarray:
    """The picture at (n, 2) or (h, w, 2) pixel positions. Beyond its edge the border repeats."""
    places = np.ascontiguousarray(points, np.float32).reshape(-1, points.shape[-2], 2)
    values = cv2.remap(picture, places, None, method, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(*points.shape[:-1], *picture.shape[2:])
