"""The network that turns an aligned crop into an identity template: SFace, or a site's own."""

import functools
import hashlib
import os
import threading
from pathlib import Path

import cv2
import numpy as np

from recovery_engine.errors import ModelError
from recovery_engine.perception import store
from recovery_engine.perception.crops import SIDE

OWN_NETWORK = "FRWEB_FACE_NETWORK"
HOW_TO_GET_SFACE = (
    f"Run 'frweb models fetch', or put OpenCV Zoo's {store.SFACE.name} "
    "in the folder that FRWEB_MODEL_DIR names."
)


class FaceNetwork:
    """SFace takes RGB from 0 to 255. Any other takes it from -1 to 1, as the ArcFace family does."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        try:
            content = path.read_bytes()
            self.sha256 = hashlib.sha256(content).hexdigest()
            self._net = cv2.dnn.readNetFromONNX(np.frombuffer(content, np.uint8))
            self.dimension = len(self(np.zeros((SIDE, SIDE, 3), np.uint8)))
        except (OSError, cv2.error) as error:
            raise ModelError(
                f"{path} is not an ONNX model that takes a face of {SIDE} x {SIDE} pixels."
            ) from error

    @property
    def is_sface(self) -> bool:
        return self.sha256 == store.SFACE.sha256

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        """A unit vector."""
        return unit(self.embedding(crop))

    def embedding(self, crop: np.ndarray) -> np.ndarray:
        """The network's own output, whose length says something of the photo's quality."""
        pixels = crop.transpose(2, 0, 1)[None].astype(np.float32, order="C")
        with self._lock:
            if self.is_sface:
                self._net.setInput(pixels, "data")  # its file lists its weights as inputs too
            else:
                self._net.setInput(pixels / np.float32(127.5) - 1)
            return self._net.forward().flatten()


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


_loaded = functools.lru_cache(maxsize=2)(FaceNetwork)


def sface() -> FaceNetwork | None:
    return _loaded(path) if (path := store.find(store.SFACE)) else None


def face_network() -> FaceNetwork | None:
    """The site's own if it has named one, or else SFace if this computer has it."""
    return _loaded(Path(own)) if (own := os.environ.get(OWN_NETWORK)) else sface()


def required_network() -> FaceNetwork:
    if (network := face_network()) is None:
        raise ModelError(f"This needs SFace, which this computer lacks. {HOW_TO_GET_SFACE}")
    return network
