"""Finds, to a fraction of a pixel, where each point of a head lies in another frame.

A rigid head that turns a little moves each point by an affine function of its place and its depth. So eight
numbers describe a frame, and the mean head gives the depth. Only the motion comes from that head.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, extend, ramp, sample
from recovery_engine.geometry.window import Window
from recovery_engine.model.head import keypoint_set

# The head is compared on a grid of this many points, across this many sides of the face's box.
_SIDE, _SPAN = 48, 1.4
_STEPS, _SETTLED_PX = 8, 0.01
_COARSE, _FINE = 1.6, 0.6
_SHADING = 6.0
# A frame disagrees if it is this many times as unlike as the better ones are, within these bounds.
_OUTLIER, _HARMLESS_MISFIT, MOST_MISFIT = 3.0, 0.06, 0.3
# Pulls on all but the shift, as a share of what the picture says of a shift. They hold a featureless face.
_STIFFNESS = np.array([0, 0.004, 0.004, 0.001])


@dataclass(frozen=True)
class Patch:
    """The part of a frame around a face."""

    pixels: np.ndarray
    origin: np.ndarray
    """(2,) where its first pixel lies in the frame."""
    box: Window
    """In the frame."""
    checksum: int
    """Of the whole frame, since a recorder repeats frames to fill its rate."""

    @property
    def own_box(self) -> Window:
        return Window(self.box.x - self.origin[0], self.box.y - self.origin[1], self.box.size, self.box.roll)

    def at(self, places: np.ndarray, method: int = cv2.INTER_LINEAR) -> np.ndarray:
        """Float RGB at (h, w, 2) places of the frame."""
        return sample(self.pixels.astype(np.float32), places - self.origin, method)

    def holds(self, places: np.ndarray) -> np.ndarray:
        own = places - self.origin
        return ((own >= -0.5) & (own <= np.array(self.pixels.shape[1::-1]) - 0.5)).all(-1)


class Head:
    """The face of the reference frame, with the depth of the mean head in its pose."""

    def __init__(self, box: Window, camera: Camera | None) -> None:
        self.box, self._window = box, Window(box.x, box.y, _SPAN * box.size)
        steps = (np.arange(_SIDE, dtype=np.float32) + 0.5) / _SIDE
        self.places = self._window.to_photo(np.stack(np.meshgrid(steps, steps), -1)).astype(np.float32)
        self._depth = self._depth_from(camera) if camera else np.zeros((_SIDE, _SIDE), np.float32)
        self.terms = self.terms_at(self.places)
        self.weight = self.coverage(self.places)

    def terms_at(self, places: np.ndarray) -> np.ndarray:
        """(h, w, 4) 1, across, down and depth, in sides of the box. A motion is (4, 2) pixels for each."""
        offsets = self._offsets(places)
        depth = sample(self._depth, self._window.from_photo(places) * _SIDE - 0.5)
        return np.dstack([np.ones_like(depth), offsets, depth])

    def coverage(self, places: np.ndarray) -> np.ndarray:
        """1 on the face, and 0 where the background may show."""
        offsets = self._offsets(places)
        return ramp(np.hypot(offsets[..., 0] / 0.85, offsets[..., 1]), 0.68, 0.45)

    def affine(self, motion: np.ndarray, origin: np.ndarray, zoom: float) -> np.ndarray:
        """(2, 3) nearest to the motion on the face, from a picture that is cut at `origin` and zoomed."""
        source = np.dstack([(self.places - origin + 0.5) * zoom - 0.5, np.ones_like(self.weight)])
        weighted = (each * self.weight[..., None] for each in (source, self.places + self.terms @ motion))
        design, target = (each.reshape(_SIDE**2, -1) for each in weighted)
        return np.linalg.lstsq(design, target)[0].T.round(4)

    def _offsets(self, places: np.ndarray) -> np.ndarray:
        return (places - np.array([self.box.x, self.box.y], np.float32)) / np.float32(self.box.size)

    def _depth_from(self, camera: Camera) -> np.ndarray:
        points = camera.project(keypoint_set().mean)
        cells = (self._window.from_photo(points[:, :2]) * _SIDE).astype(int).clip(0, _SIDE - 1)
        nearest = np.full((_SIDE, _SIDE), -np.inf, np.float32)
        np.maximum.at(nearest, (cells[:, 1], cells[:, 0]), points[:, 2])
        # Keypoints on the far side lie well behind their neighbours.
        is_near = np.isfinite(nearest) & (nearest > cv2.dilate(nearest, np.ones((7, 7))) - 35)
        depth = blur(extend(np.where(is_near, nearest, 0)[..., None], is_near)[..., 0], 1.0)
        return (depth - depth[_SIDE // 2, _SIDE // 2]) * np.float32(camera.scale / self.box.size)


class Registrar:
    """Gauss-Newton steps towards one grey picture of the head, which is given on `Head.places`."""

    def __init__(self, head: Head, picture: np.ndarray) -> None:
        self._head, self._pixel = head, max(_SIDE / _SPAN / head.box.size, 1)
        self._levels = [self._level(picture, sigma * self._pixel) for sigma in (_COARSE, _FINE)]

    def register(self, patch: Patch, guess: np.ndarray, is_close: bool = False) -> tuple[np.ndarray, float]:
        """The (4, 2) motion, and the share of the face's detail that is still unlike: 0 to 2."""
        head, motion, grey = self._head, guess.astype(np.float32), grey_for(self._head, patch)
        for sigma, wanted, solver, stiffness in self._levels[is_close:]:
            for _ in range(_STEPS):
                own = self._detail(sample(grey, head.places + head.terms @ motion - patch.origin), sigma)
                pull = stiffness * (motion - self._rigid(motion)).ravel()
                step = (solver[0] @ (own - wanted) + solver[1] @ pull).reshape(4, 2)
                motion = motion - step
                if np.abs(step).max() < _SETTLED_PX * max(head.box.size / 30, 1):
                    break
        return motion, float(1 - own @ wanted)

    def _level(
        self, grey: np.ndarray, sigma: float
    ) -> tuple[float, np.ndarray, tuple[np.ndarray, ...], np.ndarray]:
        head = self._head
        band = blur(grey, sigma) - blur(grey, _SHADING)
        down, across = np.gradient(band * (_SIDE / _SPAN / head.box.size))
        slopes = (
            np.dstack([across, down]) * (head.weight / (np.linalg.norm(band * head.weight) + 1e-6))[..., None]
        )
        jacobian = (head.terms[..., None] * slopes[..., None, :]).reshape(-1, 8)
        normal = jacobian.T @ jacobian
        stiffness = np.repeat(_STIFFNESS * (normal[0, 0] + normal[1, 1]), 2)
        inverse = np.linalg.inv(normal + np.diag(stiffness + 1e-9))
        return (
            sigma,
            self._detail(grey, sigma),
            ((inverse @ jacobian.T).astype(np.float32), inverse),
            stiffness,
        )

    def _detail(self, grey: np.ndarray, sigma: float) -> np.ndarray:
        """A unit vector, so that a change of light does not count."""
        band = ((blur(grey, sigma) - blur(grey, _SHADING)) * self._head.weight).ravel()
        return band / (np.linalg.norm(band) + 1e-6)

    @staticmethod
    def _rigid(motion: np.ndarray) -> np.ndarray:
        """The part that is a shift, a roll and a change of size, which costs nothing."""
        growth, roll = (motion[1, 0] + motion[2, 1]) / 2, (motion[1, 1] - motion[2, 0]) / 2
        return np.array([motion[0], [growth, roll], [-roll, growth], [0, 0]])


def grey_for(head: Head, patch: Patch) -> np.ndarray:
    """Smoothed, so that a large face does not alias on the head's grid."""
    grey = cv2.cvtColor(patch.pixels.astype(np.float32), cv2.COLOR_RGB2GRAY)
    return blur(grey, 0.4 * spacing) if (spacing := head.box.size * _SPAN / _SIDE) > 1.5 else grey


def register_all(head: Head, patches: Sequence[Patch], reference: int) -> tuple[np.ndarray, np.ndarray]:
    """(n, 4, 2) motions from the reference to frames in their order, and (n,) how unlike the rest each is."""

    def picture(index: int) -> np.ndarray:
        places = head.places + head.terms @ motions[index] - patches[index].origin
        return sample(grey_for(head, patches[index]), places)

    motions, misfits = np.zeros((len(patches), 4, 2), np.float32), np.zeros(len(patches))
    registrar = Registrar(head, picture(reference))
    for indices in (range(reference + 1, len(patches)), range(reference - 1, -1, -1)):
        last = reference
        for index in indices:
            guess, (box, before) = motions[last].copy(), (patches[each].box for each in (index, last))
            guess[0] += box.x - before.x, box.y - before.y
            motions[index], misfits[index] = registrar.register(patches[index], guess)
            last = index if misfits[index] < MOST_MISFIT else last
    # One frame's noise and blocks would pull the others, so they are registered again to the mean.
    registrar = Registrar(
        head, np.mean([picture(each) for each in np.flatnonzero(agreeing(misfits)).tolist()], 0)
    )
    for index, patch in enumerate(patches):
        motions[index], misfits[index] = registrar.register(patch, motions[index], is_close=True)
    return motions, misfits


def turns(motions: np.ndarray) -> np.ndarray:
    """(n,) pixels of parallax and of foreshortening across the face, which no flat picture would show."""
    strain = motions[:, 1, 0] - motions[:, 2, 1], motions[:, 1, 1] + motions[:, 2, 0]
    return np.linalg.norm([*motions[:, 3].T, *strain], axis=0)


def agreeing(misfits: np.ndarray) -> np.ndarray:
    usual = np.quantile(misfits[misfits > 1e-4], 0.25) if (misfits > 1e-4).any() else 0
    return misfits <= min(max(_OUTLIER * usual, _HARMLESS_MISFIT), MOST_MISFIT)
