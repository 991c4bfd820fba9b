"""Jets: how strongly a picture answers Gabor wavelets of each size and direction at a point."""

import functools

import numpy as np
from scipy import fft

N_SCALES, N_DIRECTIONS = 5, 8
MIRRORED = (np.arange(N_SCALES)[:, None] * N_DIRECTIONS + -np.arange(N_DIRECTIONS) % N_DIRECTIONS).ravel()
"""The order in which a mirror image has the same jet."""

_MARGIN = 8


def jets(grey: np.ndarray, width: float = 2 * np.pi) -> np.ndarray:
    """(side, side, 40) magnitudes, for waves of 4 to 16 pixels under a Gaussian of `width` radians."""
    spectrum = fft.fft2(np.pad(grey.astype(np.float32), _MARGIN, "edge"))
    answers = fft.ifft2(spectrum * _bank(len(spectrum), width), overwrite_x=True)
    return np.ascontiguousarray(np.abs(answers[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]).transpose(1, 2, 0))


@functools.cache
def _bank(side: int, width: float) -> np.ndarray:
    """The wavelets' spectra, which are 0 for an even grey."""
    axis = 2 * np.pi * fft.fftfreq(side)
    frequencies = axis + 1j * axis[:, None]
    directions = np.exp(1j * np.pi * np.arange(N_DIRECTIONS) / N_DIRECTIONS)
    waves = np.outer(np.pi / 2 / np.sqrt(2) ** np.arange(N_SCALES), directions).reshape(-1, 1, 1)
    relative = frequencies / waves
    bell, level = (
        np.exp(-(width**2) / 2 * each) for each in (abs(relative - 1) ** 2, abs(relative) ** 2 + 1)
    )
    return (bell - level).astype(np.float32)
