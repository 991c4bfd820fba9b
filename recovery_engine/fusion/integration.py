"""One picture of a face from many frames. No pixel of it comes from a model of faces."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from recovery_engine.fusion import deblurring
from recovery_engine.fusion.record import IntegrationRecord
from recovery_engine.fusion.registration import Head, Patch, agreeing, register_all
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, sample
from recovery_engine.geometry.window import Window
from recovery_engine.io.video import Read
from recovery_engine.perception.keypoints import find_keypoints
from recovery_engine.perception.tracking.tracks import Sighting, spread_over

MOST_FRAMES = 48
"""Nearest to the reference. By then the noise is a seventh, and the head has mostly turned."""
_MOST_PIXELS = 12_000_000
_SPAN = 2.4
"""Sides of the face's box that the picture covers."""
# A face is solved for at about the first size and shown at the second, by whole factors.
_SOLVED_PX, _SHOWN_PX, _MOST_SOLVED_ZOOM = 90, 112, 3
_LEAST_MISFIT, _LEAST_GROWTH = 0.01, 0.75
# A part of a frame is given up where it differs from the reference by this many times what the face does.
_LOCAL_OUTLIER = 6.0
_MOST_FINER = 0.4
_N_SAMPLES = 10


@dataclass(frozen=True)
class Integration:
    image: np.ndarray
    """(h, w, 3), with no more pixels than its detail fills, so that nothing takes it for a better photo."""
    enlarged: np.ndarray
    """The same at a size for people to look at: a whole multiple of the frame's."""
    record: IntegrationRecord


def cut_patches(read: Read, sightings: Sequence[Sighting]) -> list[Patch]:
    patches = []
    for sighting, frame in zip(sightings, read(each.frame for each in sightings), strict=True):
        low, high = _bounds(sighting.box, 1.15 * _SPAN, frame.image.shape)
        patches.append(Patch(frame.image[low[1] : high[1], low[0] : high[0]].copy(), low, sighting.box))
    return patches


def nearest(sightings: Sequence[Sighting], reference: Sighting) -> list[Sighting]:
    """Those that an integration around `reference` tries, in their order."""
    count = int(np.clip(_MOST_PIXELS / (_SPAN * reference.box.size) ** 2, 4, MOST_FRAMES))
    chosen = sorted(sightings, key=lambda each: abs(each.frame - reference.frame))[:count]
    return sorted(chosen, key=lambda each: each.frame)


def integrate(read: Read, track: Sequence[Sighting], reference: Sighting) -> Integration:
    sightings = nearest(track, reference)
    patches, first, box = cut_patches(read, sightings), sightings.index(reference), reference.box
    head = Head(box, camera := _camera_in(own := patches[first]))
    motions, misfits = register_all(head, patches, first)
    growth = 1 + (motions[:, 1, 0] + motions[:, 2, 1]) / 2 / box.size
    agrees = agreeing(misfits) & (growth > _LEAST_GROWTH)
    used = _without_repeats(np.flatnonzero(agrees).tolist(), patches, first)
    weights = growth.clip(max=1) ** 2 / misfits.clip(max(np.median(misfits[used]), _LEAST_MISFIT))

    low, high = _bounds(box, _SPAN, tuple(own.origin[::-1] + own.pixels.shape[:2]))
    fine = min(max(round(_SOLVED_PX / box.size), 1), _MOST_SOLVED_ZOOM)
    stack = _Stack(head, _grid(high - low, fine) + low.astype(np.float32), fine, own, motions[first])
    for count, index in enumerate(used):
        stack.add(patches[index], motions[index], weights[index], half=2 * count // len(used))
    solved, zoom = stack.solved(), _resolution(motions[used, 0], stack.independence) if fine > 1 else 1.0
    shown = max(round(_SHOWN_PX / box.size / fine), 1)
    record = IntegrationRecord(
        reference=reference,
        used=[sightings[index] for index in used],
        rejected=[each for index, each in enumerate(sightings) if index not in used],
        affines={sightings[index].frame: head.affine(motions[index], low, zoom) for index in used},
        origin=(int(low[0]), int(low[1])),
        zoom=zoom,
        independence=round(stack.independence, 2),
        yaw=camera and round(camera.yaw, 1),
        samples=spread_over([each for each in track if not each.is_crowded] or track, _N_SAMPLES),
    )
    image = sample(solved, (_grid(high - low, zoom) + 0.5) * fine - 0.5, cv2.INTER_CUBIC)
    enlarged = cv2.resize(solved, None, fx=shown, fy=shown, interpolation=cv2.INTER_CUBIC)
    image, enlarged = (each.round().clip(0, 255).astype(np.uint8) for each in (image, enlarged))
    return Integration(image, enlarged, record)


def _camera_in(patch: Patch) -> Camera | None:
    if not (keypoints := find_keypoints(patch.pixels, patch.own_box)).show_a_face:
        return None
    camera = keypoints.camera
    return replace(camera, x=camera.x + patch.origin[0], y=camera.y + patch.origin[1])


def _grid(size: np.ndarray, zoom: float) -> np.ndarray:
    """(h, w, 2) places, `zoom` to a pixel, on a picture of this width and height."""
    across, down = ((np.arange(int(zoom * n), dtype=np.float32) + 0.5) / zoom - 0.5 for n in size)
    return np.stack(np.meshgrid(across, down), -1)


class _Stack:
    """Sums of registered frames: of the earlier half, and of the later."""

    def __init__(
        self, head: Head, places: np.ndarray, zoom: int, reference: Patch, motion: np.ndarray
    ) -> None:
        self._places, self._terms, self._face = places, head.terms_at(places), head.coverage(places)
        self._zoom, self._spread = zoom, max(head.box.size / 25, 1) * zoom
        self._method = cv2.INTER_LINEAR if zoom > 1 else cv2.INTER_LANCZOS4
        self._reference = reference.at(places + self._terms @ motion, self._method)
        self._tone = self._tone_of(self._reference)
        self._sums = np.zeros((2, *places.shape[:2], 3), np.float32)
        self._weights = np.full((2, *places.shape[:2], 1), 1e-6, np.float32)
        self._faces: list[np.ndarray] = []

    def add(self, patch: Patch, motion: np.ndarray, weight: float, half: int) -> None:
        places = self._places + self._terms @ motion
        picture = patch.at(places, self._method)
        picture *= self._tone / self._tone_of(picture)
        # A mouth that moves, a passing hand and the background are taken from frames that agree on them.
        error = blur(picture - self._reference, self._spread)
        error = np.einsum("ijc,ijc->ij", error, error)
        usual = np.median(error[self._face > 0.5]) + 4
        local = (weight * patch.holds(places) / (1 + (error / (_LOCAL_OUTLIER**2 * usual)) ** 2))[..., None]
        self._sums[half] += local * picture
        self._weights[half] += local
        self._faces.append(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[self._face > 0.5])

    @property
    def independence(self) -> float:
        """Neighbouring frames differ as much as distant ones only if each has noise of its own."""
        if len(faces := np.array(self._faces)) < 4:
            return 0.0
        near, far = (np.median((faces[gap:] - faces[:-gap]).var(1)) for gap in (1, len(faces) // 2))
        return float(min(near / (far + 1e-6), 1))

    def solved(self) -> np.ndarray:
        mean = self._sums.sum(0) / self._weights.sum(0)
        if self._zoom == 1:
            return mean
        earlier, later = self._sums / self._weights
        is_in_both = self._weights.min(0) > 1e-3
        difference = (earlier - later) * is_in_both / np.float32(2)
        return deblurring.deblurred(mean, difference, self._face, self._zoom, self.independence)

    def _tone_of(self, picture: np.ndarray) -> np.ndarray:
        return np.tensordot(self._face, picture, 2) / self._face.sum() + 1


def _resolution(shifts: np.ndarray, independence: float) -> float:
    """Finer detail takes frames at different fractions of a pixel, each with a measurement of its own."""
    n_phases = len(np.unique((3 * shifts).astype(int) % 3, axis=0))
    return round(float(1 + _MOST_FINER * independence * np.log(n_phases) / np.log(9)), 2)


def _without_repeats(indices: list[int], patches: Sequence[Patch], reference: int) -> list[int]:
    """A recorder fills its rate with copies of a frame, which measure nothing new."""
    keys = {zlib.crc32(patches[index].pixels): index for index in [*reversed(indices), reference]}
    return sorted(keys.values())


def _bounds(box: Window, span: float, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    corners = np.round(np.array([box.x, box.y]) + np.array([[-0.5], [0.5]]) * span * box.size + 0.5)
    low, high = corners.clip(0, shape[1::-1]).astype(int)
    return low, high
