"""The one picture that explains a stack of registered frames, without amplifying what they disagree on.

Frames that fall at all fractions of a pixel make the least-squares problem a convolution, so its solution is
a filter of their mean. That is Wiener's filter, with the noise measured between two halves of the stack.
"""

import cv2
import numpy as np
from scipy import fft

from recovery_engine.geometry.fields import ramp

_N_BANDS, _SURE_BANDS = 24, 4
# Chosen on simulated clips of London's training people. Assuming more blur gave halos, and worse matching.
_OPTICS_PX, _MOST_GAIN, _NOISE_WEIGHT = 0.15, 6.0, 0.65
_RESOLVED_SHARE = 0.5


def deblurred(
    mean: np.ndarray, difference: np.ndarray, face: np.ndarray, zoom: int, trust: float, diversity: float
) -> tuple[np.ndarray, float]:
    """The sharper picture, and the cycles to a frame's pixel up to which the halves agree on it.

    `mean` has `zoom` points to a pixel, `difference` is as noisy as it, and `face` is a weight. With no
    `trust`, only the blur of the interpolation is undone, and not that of the sensor and the lens. With no
    `diversity` of fractions of a pixel, nothing is kept that one frame could not resolve.
    """
    luma, noise = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (mean, difference))
    down, across = (np.arange(side) / (2 * side) * zoom for side in luma.shape)
    radius = np.hypot(down[:, None], across)
    shares = _signal_shares(luma - cv2.GaussianBlur(luma, (0, 0), 3 * zoom), noise, face, radius)
    signal = np.interp(radius * _N_BANDS - 0.5, np.arange(len(shares)), shares)
    finest = 0.5 + 0.6 * diversity
    signal *= ramp(np.maximum(down[:, None], across), finest + 0.12, finest - 0.12)
    # A pixel averages over its area, and linear interpolation does that twice more.
    area = np.sinc(down[:, None].clip(max=0.9)) * np.sinc(across.clip(max=0.9))
    kept = area**2 * (area * np.exp(-2 * (np.pi * _OPTICS_PX * radius) ** 2)) ** trust
    damping = (2 * _MOST_GAIN) ** -2
    gain = signal * (1 + damping) * kept / (kept**2 + damping)
    # A recorder keeps colour at half the resolution, so there is none to recover.
    change = (fft.idctn(fft.dctn(luma) * gain) - luma).astype(np.float32)
    return mean + change[..., None], float((shares >= _RESOLVED_SHARE).sum() / _N_BANDS)


def _signal_shares(detail: np.ndarray, noise: np.ndarray, face: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Of the power in each band of frequencies on the face. It never rises."""
    bands = np.minimum((radius * _N_BANDS).astype(int), _N_BANDS).ravel()
    total, of_noise = (
        np.bincount(bands, fft.dctn(each * face).ravel() ** 2, _N_BANDS + 1) for each in (detail, noise)
    )
    shares = 1 - _NOISE_WEIGHT * of_noise / np.maximum(total, 1e-9)
    shares[:_SURE_BANDS] = 1
    return np.minimum.accumulate(shares).clip(0)
