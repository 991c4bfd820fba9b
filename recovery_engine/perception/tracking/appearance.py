"""Tells whether two sightings are of one face: quickly by their pixels, and by the face network."""

from functools import cached_property

import cv2
import numpy as np

from recovery_engine.geometry.window import Window
from recovery_engine.perception.face_network import sface
from recovery_engine.perception.identity import Embedding, embed
from recovery_engine.perception.tracking.finding import NEAR_SIDE
from recovery_engine.perception.tracking.tracks import Sighting

# Of 1,225 pairs of people in one studio pose, 99% score under this. One face, blurred or noisy, scores 0.93.
ALIKE = 0.8
_TONE_CHANGE = 0.1
_PORTRAIT_SPAN = 1.8
SHOT_MARGIN = 0.15
"""Sightings of one shot differ little, so more is asked of them than of photos."""
_SIDE, _SLACK, _MARGIN = 32, 4, 1.0
# Edges count by their contrast, and only so far, or a bright window behind a dark face would outweigh it.
_DARK_LEVELS, _STRONG_EDGE = 16, 0.08


class Look:
    """A face's features, without the shading and the outline that all heads share, and its colours."""

    def __init__(self, image: np.ndarray, box: Window, is_wide: bool = False) -> None:
        slack = _SIDE // 2 if is_wide else _SLACK
        side = _SIDE + 2 * slack
        self._window = Window(box.x, box.y, box.size * _MARGIN * side / _SIDE, box.roll)
        pixels = self._window.cut(image, side, cv2.BORDER_REPLICATE)
        grey = np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) + np.float32(_DARK_LEVELS))
        band = cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 2.0)
        self._features = np.tanh(band / np.float32(_STRONG_EDGE))
        self._core, head = (each[slack:-slack, slack:-slack] for each in (self._features, pixels))
        self._tones = cv2.resize(head, (4, 4), interpolation=cv2.INTER_AREA).astype(np.float32)

    def find(self, earlier: "Look") -> tuple[float, np.ndarray]:
        """How alike the two are where they agree best, and the photo pixel at which `earlier` lies there."""
        likeness = cv2.matchTemplate(self._features, earlier._core, cv2.TM_CCOEFF_NORMED)
        _, best, _, corner = cv2.minMaxLoc(likeness)
        return best, self._window.to_photo((np.array(corner) + _SIDE / 2) / len(self._features))

    def has_tones_of(self, earlier: "Look") -> bool:
        return bool(np.abs(self._tones - earlier._tones).mean() < _TONE_CHANGE * (earlier._tones.mean() + 1))


class Portrait:
    """A sighting that may have to be compared later. The face network costs as much as 20 steps."""

    def __init__(self, image: np.ndarray, sighting: Sighting, look: Look) -> None:
        self.sighting, self.look, box = sighting, look, sighting.box
        left, top = (max(int(centre - _PORTRAIT_SPAN * box.size / 2), 0) for centre in (box.x, box.y))
        side = int(_PORTRAIT_SPAN * box.size)
        self.head = image[top : top + side, left : left + side].copy()
        self._place = Window(box.x - left, box.y - top, box.size, box.roll)

    @cached_property
    def embedding(self) -> Embedding | None:
        network = sface() if self.head.size else None
        return embed(self.head, self._place, network, detector_side=NEAR_SIDE) if network else None

    def is_same_as(self, other: "Portrait", margin: float = SHOT_MARGIN) -> bool:
        """False too where the face network cannot tell."""
        return bool(self.embedding and other.embedding and self.embedding.margin(other.embedding) >= margin)
