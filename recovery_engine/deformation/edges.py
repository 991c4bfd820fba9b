"""How strongly a picture brightens in each direction. Unlike a jet, this tells a ridge from a furrow."""

import numpy as np

from recovery_engine.deformation.flow import slopes
from recovery_engine.geometry.fields import blur

SCALES_PX, N_DIRECTIONS = (0.6, 1.5), 12
MIRRORED = np.add.outer(
    np.arange(len(SCALES_PX)) * N_DIRECTIONS, (N_DIRECTIONS // 2 - np.arange(N_DIRECTIONS)) % N_DIRECTIONS
).ravel()
"""The order in which a mirror image has the same edges."""

_ANGLES = 2 * np.pi * np.arange(N_DIRECTIONS, dtype=np.float32) / N_DIRECTIONS


def edges(grey: np.ndarray) -> np.ndarray:
    """(side, side, 24) each slope, shared among the directions nearest to its own."""
    layers = []
    for scale in SCALES_PX:
        across, down = slopes(blur(grey, scale))
        steepness = np.hypot(across, down) + 1e-6
        cosines = np.dstack([across / steepness, down / steepness]) @ [np.cos(_ANGLES), np.sin(_ANGLES)]
        layers.append(np.square(np.square(np.maximum(cosines, 0))) * steepness[..., None])
    return np.dstack(layers)
