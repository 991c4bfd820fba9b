"""Registered frames, averaged where they agree with the reference."""

from collections.abc import Sequence

import cv2
import numpy as np

from recovery_engine.fusion.deblurring import deblurred
from recovery_engine.fusion.registration import Head, Patch
from recovery_engine.geometry.fields import blur, sample

# A part of a frame is given up where it differs from the reference by this many times what the face does.
_LOCAL_OUTLIER, _LEAST_ERROR = 6.0, 4.0


class Stack:
    def __init__(
        self,
        head: Head,
        places: np.ndarray,
        zoom: int,
        frames: Sequence[tuple[Patch, np.ndarray, float]],
        reference: int,
    ) -> None:
        """`places` are `zoom` to a pixel of the reference. Each frame has its motion and its weight."""
        self._zoom, self._places, self._terms = zoom, places, head.terms_at(places)
        self._face, self._spread = head.coverage(places), max(head.box.size / 25, 1) * zoom
        self._method, self._inside = cv2.INTER_LINEAR if zoom > 1 else cv2.INTER_LANCZOS4, self._face > 0.5
        patch, motion, _ = frames[reference]
        self._reference = patch.at(places + self._terms @ motion, self._method)
        # Of the earlier half of the frames, and of the later.
        self._sums = np.zeros((2, *places.shape[:2], 3), np.float32)
        self._weights = np.full((2, *places.shape[:2], 1), 1e-12, np.float32)
        self._faces: dict[int, np.ndarray] = {}
        most = 0.0
        for index in sorted(range(len(frames)), key=lambda index: index == reference):
            patch, motion, weight = frames[index]
            picture, is_held = self._registered(patch, motion)
            if zoom == 1 and most and index == reference:
                weight = most
            elif zoom == 1:  # a large face has detail that a frame which differs at all would only blur
                weight = 1 / (float((picture - self._reference)[self._inside].var()) + 1) ** 2
            most = max(most, weight)
            self._add(picture, weight * is_held, half=2 * index // len(frames))
            self._faces[index] = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[self._inside]

    @property
    def independence(self) -> float:
        """Neighbouring frames differ as much as distant ones only if each has noise of its own."""
        if len(faces := np.array([self._faces[index] for index in sorted(self._faces)])) < 4:
            return 0.0
        near, far = (np.median((faces[gap:] - faces[:-gap]).var(1)) for gap in (1, len(faces) // 2))
        return float(min(near / (far + 1e-6), 1))

    def solved(self, diversity: float) -> tuple[np.ndarray, float]:
        """As `deblurred`. A large face is only averaged."""
        mean = self._sums.sum(0) / self._weights.sum(0)
        if self._zoom == 1:
            return mean, 0.0
        earlier, later = self._sums / self._weights
        difference = (earlier - later) * (self._weights.min(0) > 1e-3) / np.float32(2)
        return deblurred(mean, difference, self._face, self._zoom, self.independence, diversity)

    def _registered(self, patch: Patch, motion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In the reference's light, and where the frame holds it."""
        places = self._places + self._terms @ motion
        picture = patch.at(places, self._method)
        gain = self._tone_of(self._reference) / self._tone_of(picture)
        if self._zoom == 1:
            # A large face shows how it differs from the mean head, and how its expression moves.
            greys = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (self._reference, picture * gain))
            wanted, own = (cv2.convertScaleAbs(each) for each in greys)
            flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(wanted, own, None)  # type: ignore[call-overload]
            places = sample(places, np.indices(flow.shape[:2], np.float32)[::-1].transpose(1, 2, 0) + flow)
            picture = patch.at(places, self._method)
        return picture * gain, patch.holds(places)

    def _add(self, picture: np.ndarray, weight: np.ndarray, half: int) -> None:
        """A mouth that moves, a passing hand and the background are taken from frames that agree on them."""
        error = blur(picture - self._reference, self._spread)
        error = np.einsum("ijc,ijc->ij", error, error)
        usual = np.median(error[self._inside]) + _LEAST_ERROR
        local = (weight / (1 + (error / (_LOCAL_OUTLIER**2 * usual)) ** 2))[..., None]
        self._sums[half] += local * picture
        self._weights[half] += local

    def _tone_of(self, picture: np.ndarray) -> np.ndarray:
        return np.tensordot(self._face, picture, 2) / self._face.sum() + 1
