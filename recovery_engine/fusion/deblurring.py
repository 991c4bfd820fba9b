"""The one picture that explains a stack of registered frames, without amplifying what they disagree on.

Frames that fall at all fractions of a pixel make the least-squares problem a convolution, so its solution is
a filter of their mean. That is Wiener's filter, with the noise measured between two halves of the stack.
"""

import cv2
import numpy as np
from scipy import fft

_N_BANDS = 24
_OPTICS_PX = 0.3
"""The blur of a good lens, beyond that of the pixel's own area. More is never assumed."""
_MOST_GAIN = 3.0


def deblurred(
    mean: np.ndarray, difference: np.ndarray, weight: np.ndarray, zoom: int, trust: float
) -> np.ndarray:
    """`mean` has `zoom` points to a pixel, and `difference` is as noisy as it. `weight` says where the face is.

    With no `trust`, only the blur of the interpolation is undone, and not the sensor's.
    """
    luma, noise = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (mean, difference))
    down, across = (np.arange(side) / (2 * side) * zoom for side in luma.shape)  # cycles a pixel
    radius = np.hypot(down[:, None], across)
    bands = np.minimum((radius * _N_BANDS).astype(int), _N_BANDS)
    detail = luma - cv2.GaussianBlur(luma, (0, 0), 3 * zoom)
    total, of_noise = (
        np.bincount(bands.ravel(), fft.dctn(each * weight).ravel() ** 2, _N_BANDS + 1)
        for each in (detail, noise)
    )
    share = np.minimum.accumulate(np.r_[1, 1, 1, 1, (1 - of_noise / np.maximum(total, 1e-9))[4:]]).clip(0)
    signal = np.interp(radius * _N_BANDS - 0.5, np.arange(len(share)), share)
    area = np.sinc(down[:, None].clip(max=0.9)) * np.sinc(across.clip(max=0.9))
    kept = area**2 * (area * np.exp(-2 * (np.pi * _OPTICS_PX * radius) ** 2)) ** trust
    damping = (2 * _MOST_GAIN) ** -2
    gain = signal * (1 + damping) * kept / (kept**2 + damping)
    # A recorder keeps colour at half the resolution, so there is none to recover.
    return mean + (fft.idctn(fft.dctn(luma) * gain) - luma)[..., None].astype(np.float32)
