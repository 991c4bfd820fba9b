"""A network that frweb has trained itself, and ships as ONNX."""

import hashlib
import threading
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np


@dataclass(frozen=True)
class OnnxNetwork:
    file: Path
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __call__(self, layers: np.ndarray) -> np.ndarray:
        """The output for one (channels, side, side) input."""
        with self._lock:
            self._net.setInput(np.ascontiguousarray(layers[None], np.float32))
            return self._net.forward()[0]

    def of_picture(self, crop: np.ndarray) -> np.ndarray:
        """For those that start as ResNet does, and take RGB from -2 to 2."""
        return self(crop.transpose(2, 0, 1) / np.float32(64) - 2)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.file.read_bytes()).hexdigest()

    @cached_property
    def _net(self) -> cv2.dnn.Net:
        return cv2.dnn.readNetFromONNX(np.fromfile(self.file, np.uint8))
