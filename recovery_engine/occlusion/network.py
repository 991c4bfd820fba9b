"""The network that marks hidden pixels in a crop of the face. `training.occlusion` learns its weights."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from recovery_engine.geometry.window import Window
from recovery_engine.perception.landmarks import face_box
from recovery_engine.perception.onnx_network import OnnxNetwork

SIDE = 128
NETWORK = OnnxNetwork(Path(__file__).with_name("network.onnx"))

# Of the landmarks' box: the crop's side, and how far its middle lies below, where a mask may reach.
MARGIN, _DROP = 1.45, 0.06


def window_around(landmarks: np.ndarray) -> Window:
    box = face_box(landmarks)
    x, y = box.to_photo(np.array([0.5, 0.5 + _DROP])).tolist()
    return replace(box, x=x, y=y, size=box.size * MARGIN)
