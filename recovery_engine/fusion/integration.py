"""One picture of a face from many frames. No pixel of it comes from a model of faces."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from recovery_engine.fusion.record import IntegrationRecord, solved_zoom
from recovery_engine.fusion.registration import Head, Patch, agreeing, register_all, turns
from recovery_engine.fusion.stack import Stack
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.window import Window
from recovery_engine.io.video import Read
from recovery_engine.perception.keypoints import find_keypoints
from recovery_engine.perception.tracking.tracks import Sighting, spread_over

MOST_FRAMES = 48
"""Nearest to the reference. By then the noise is a seventh, and the head has mostly turned."""
_MOST_PIXELS = 12_000_000
_SPAN = 2.4
"""Sides of the face's box that the picture covers."""
_SHOWN_PX = 112
_LEAST_MISFIT, _LEAST_GROWTH = 0.01, 0.75
# About 22 degrees from the reference. Beyond that the mean head is too unlike the real one.
_MOST_TURN = 0.22
_MOST_FINER = 0.5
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
        pixels = frame.image[low[1] : high[1], low[0] : high[0]].copy()
        patches.append(Patch(pixels, low, sighting.box, zlib.crc32(np.ascontiguousarray(frame.image).data)))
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
    agrees = agreeing(misfits) & (growth > _LEAST_GROWTH) & (turns(motions) < _MOST_TURN * box.size)
    used = _without_repeats(np.flatnonzero(agrees).tolist(), patches, first)
    weights = growth.clip(max=1) ** 2 / misfits.clip(max(np.median(misfits[used]), _LEAST_MISFIT))

    low, high = _bounds(box, _SPAN, tuple(own.origin[::-1] + own.pixels.shape[:2]))
    fine = solved_zoom(box) if len(used) > 1 else 1
    places = _grid(high - low, fine) + low.astype(np.float32)
    stack = Stack(head, places, fine, [(patches[n], motions[n], weights[n]) for n in used], used.index(first))
    diversity = _diversity(motions[used, 0])
    solved, cycles = stack.solved(diversity)
    zoom = round(float(np.clip(2 * cycles, 1, 1 + _MOST_FINER * diversity)), 2)
    shown = max(round(_SHOWN_PX / box.size / fine), 1)
    record = IntegrationRecord(
        reference=reference,
        used=[sightings[index] for index in used],
        rejected=[each for index, each in enumerate(sightings) if index not in used],
        affines={sightings[index].frame: head.affine(motions[index], low, zoom) for index in used},
        origin=(int(low[0]), int(low[1])),
        zoom=zoom,
        independence=round(stack.independence, 2),
        yaw=round(camera.yaw, 1) if camera else None,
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


def _diversity(shifts: np.ndarray) -> float:
    """From 0 to 1. Frames at one fraction of a pixel agree on its aliases, and show nothing finer."""
    return float(np.log(len(np.unique(np.round(3 * shifts) % 3, axis=0))) / np.log(9))


def _without_repeats(indices: list[int], patches: Sequence[Patch], reference: int) -> list[int]:
    """A recorder fills its rate with copies of a frame, which measure nothing new."""
    keys = {patches[index].checksum: index for index in [*reversed(indices), reference]}
    return sorted(keys.values())


def _bounds(box: Window, span: float, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    corners = np.round(np.array([box.x, box.y]) + np.array([[-0.5], [0.5]]) * span * box.size + 0.5)
    low, high = corners.clip(0, shape[1::-1]).astype(int)
    return low, high
