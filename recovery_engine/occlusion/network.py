"""The network that marks hidden pixels in a crop of the face. `training.occlusion` learns its weights."""

from pathlib import Path

import numpy as np

from recovery_engine.perception.unet import UNet

SIDE = 96
MARGIN = 1.25
"""The crop's side, as a multiple of the landmarks' box."""

_NETWORK = UNet(Path(__file__).with_name("network.npz"))


def hidden_logits(crop: np.ndarray) -> np.ndarray:
    """(SIDE / 2, SIDE / 2) for a (SIDE, SIDE, 3) crop: the mean for the crop and its mirror image."""
    return (_NETWORK(crop)[0] + _NETWORK(crop[:, ::-1])[0, :, ::-1]) / 2


def weights_sha256() -> str:
    return _NETWORK.sha256
