"""Redraws a coarse crop so that SFace reads it more as it would the sharp one. No person is shown this."""

import numpy as np

from recovery_engine.perception.unet import UNet

LEVELS = 64
"""Grey levels for one unit of the network's output."""


def enhanced(crop: np.ndarray, network: UNet) -> np.ndarray:
    # The network works at half the size, and gives each colour of four pixels.
    half = len(crop) // 2
    change = network(crop).reshape(3, 2, 2, half, half).transpose(3, 1, 4, 2, 0).reshape(crop.shape)
    return (crop + LEVELS * change).clip(0, 255).astype(np.uint8)
