"""Follows one face through a video. In doubt it stops, since a track that jumps would blend two people."""

import zlib
from collections import deque
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from recovery_engine.errors import NoFaceError
from recovery_engine.geometry.window import Window
from recovery_engine.perception import networks
from recovery_engine.perception.detection import Detection, find_faces
from recovery_engine.perception.face_network import FaceNetwork, sface
from recovery_engine.perception.identity import Embedding, embed
from recovery_engine.perception.sharpness import SIDE, sharpness

FRAMES_EACH_WAY = 750
OFFERED = 8

# Distances are in sides of the face's box.
_SEARCH = 5.0
_REACH, _REACH_PER_MISS, _FARTHEST = 0.7, 0.15, 2.0
_GROWTH = 1.45
_CROWDED = 1.2
_LOWEST_SCORE = 0.5
_MOST_MISSES = 30
# Of 1,225 pairs of people in one studio pose, 99% score under this. One face, blurred or noisy, scores 0.93.
_ALIKE = 0.8
# A head that turns fast scores less. With nobody near, that will do if its colours have hardly changed.
_ALIKE_ALONE, _TONE_CHANGE = 0.55, 0.07
_LEAD = 0.08
_LOOK_SIDE, _SLACK, _LOOK_MARGIN = 40, 5, 1.2
_LOOKS_KEPT = 6
# Neighbouring sightings, and frontal ones of one shot, differ little, so more is asked than of photos.
_NEXT_MARGIN = 0.15
# A cut changes this share of a coarse grid by these levels, and this many times more than any recent frame.
_CUT_SHARE, _CUT_LEVELS, _CUT_SPIKE = 0.25, 16, 3
_GRID, _CHANGES_KEPT = 16, 12
_BACKWARD_BYTES = 200_000_000


@dataclass(frozen=True)
class Sighting:
    frame: int
    box: Detection
    sharpness: float
    is_crowded: bool
    """Another face is close enough to be in the box."""
    checksum: int
    """Of the frame, since recorders repeat frames to fill their rate."""


@dataclass(frozen=True)
class Track:
    sightings: list[Sighting]
    """In the order of the frames."""
    ends: tuple[str, str]
    """Why it starts and stops where it does: 'video', 'limit', 'lost', 'crowded', 'cut' or 'changed'."""
    start: int
    """The frame in which the face was chosen."""

    def sharpest(self) -> list[Sighting]:
        """The best first, and spread out, since neighbouring frames show the same."""
        gap = max(1, len(self.sightings) // (4 * OFFERED))
        clear = [each for each in self.sightings if not each.is_crowded] or self.sightings
        chosen: list[Sighting] = []
        for each in sorted(clear, key=lambda each: -each.sharpness):
            if len(chosen) < OFFERED and all(
                abs(each.frame - other.frame) >= gap and each.checksum != other.checksum for other in chosen
            ):
                chosen.append(each)
        # The analyst must be able to hold each frame against the face that they chose.
        first = next(each for each in self.sightings if each.frame == self.start)
        return (
            chosen
            if any(each.checksum == first.checksum for each in chosen)
            else [*chosen[: OFFERED - 1], first]
        )


def follow(
    read: Callable[[int], np.ndarray],
    n_frames: int,
    start: int,
    point: tuple[float, float],
    on_frame: Callable[[int], None] = lambda _: None,
    pauses: Container[int] = (),
) -> Track:
    """Track the face at `point` of frame `start` both ways.

    `on_frame` is told how many frames are done. `pauses` are frames that follow a gap in the recording.
    """
    image = read(start)
    faces = find_faces(image)
    chosen = min(faces, key=lambda face: _apart(face, Window(*point, 0)))
    if _apart(chosen, Window(*point, 0)) > 0.75:
        raise NoFaceError(f"No face was found at that point of frame {start}.")
    others = [face for face in faces if face is not chosen]
    sightings, ends, done = [_sighting(start, image, chosen, others)], [], 0
    first, last = max(start - FRAMES_EACH_WAY, 0), min(start + FRAMES_EACH_WAY, n_frames - 1)
    backwards = _backwards(read, start, first, max(_BACKWARD_BYTES // image.nbytes, 1))
    forwards = ((number, read(number)) for number in range(start + 1, last + 1))
    for frames, is_whole in ((backwards, first == 0), (forwards, last == n_frames - 1)):
        follower = _Follower(
            chosen, _tones(image, chosen), deque([_look(image, chosen)], _LOOKS_KEPT), sface()
        )
        follower.is_same_person(image, chosen)
        follower.note(image, others)
        shot, end = _Shot(image), "video" if is_whole else "limit"
        for number, picture in frames:
            on_frame(done := done + 1)
            if number + (number < start) in pauses or shot.ends_at(picture):
                end = "cut"
                break
            if sighting := follower.step(number, picture):
                sightings.append(sighting)
            elif follower.misses > _MOST_MISSES:
                break
        ends.append(follower.trouble or end)
    return Track(sorted(sightings, key=lambda each: each.frame), (ends[0], ends[1]), start)


class _Shot:
    """Tells a cut from motion, which changes one frame about as much as the last."""

    def __init__(self, image: np.ndarray) -> None:
        self._shape, self._grid = image.shape, self._coarse(image)
        self._changes: deque[float] = deque(maxlen=_CHANGES_KEPT)

    def ends_at(self, image: np.ndarray) -> bool:
        earlier, self._grid = self._grid, self._coarse(image)
        change = float((cv2.absdiff(earlier, self._grid).max(2) > _CUT_LEVELS).mean())
        usual = max(self._changes, default=_CUT_SHARE)  # the first step may be that of a moving camera
        self._changes.append(change)
        return image.shape != self._shape or change > max(_CUT_SHARE, _CUT_SPIKE * usual)

    @staticmethod
    def _coarse(image: np.ndarray) -> np.ndarray:
        return cv2.resize(image, (_GRID, _GRID), interpolation=cv2.INTER_AREA)


@dataclass
class _Follower:
    box: Detection
    tones: np.ndarray
    looks: deque[np.ndarray]
    """How the face lately looked while nobody else was close."""
    sface: FaceNetwork | None
    anchor: Embedding | None = None
    """The first of the clearest faces so far, so that a dissolve cannot change the person step by step."""
    latest: Embedding | None = None
    has_met_stranger: bool = False
    rivals: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=4 * _LOOKS_KEPT))
    misses: int = 0
    since_crowded: int = _MOST_MISSES

    @property
    def trouble(self) -> str | None:
        if not self.misses:
            return None
        if self.since_crowded < _MOST_MISSES + self.misses:
            return "crowded"
        return "changed" if self.has_met_stranger else "lost"

    def is_same_person(self, image: np.ndarray, face: Detection) -> bool:
        """By the face network, as far as it can tell. Two people in one pose pass every other test."""
        if not (self.sface and (new := embed(image, face, self.sface))):
            return not self.has_met_stranger
        if self.anchor and self.latest:
            needed = _NEXT_MARGIN if new.is_clear and self.anchor.is_clear else 0
            if new.margin(self.anchor) < needed or new.margin(self.latest) < _NEXT_MARGIN:
                self.has_met_stranger = True
                return False
        if not self.anchor or new.is_clear > self.anchor.is_clear:
            self.anchor = new
        self.latest, self.has_met_stranger = new, False
        return True

    def step(self, number: int, image: np.ndarray) -> Sighting | None:
        found = _faces_near(image, self.box)
        own = [face for face in found if self._is_own(image, face)]
        self.since_crowded += 1
        if len(own) != 1 or not self.is_same_person(image, own[0]):
            self.misses += 1
            # What fails the test may be the face itself, blurred, so it is not learnt as a rival.
            if len(found) > 1:
                self.since_crowded = 0
            return None
        self.box, self.tones, self.misses = own[0], _tones(image, own[0]), 0
        others = [face for face in found if face is not self.box]
        self.note(image, others)
        # Learning while another head slides in front would turn the look into that person's, step by step.
        if self.since_crowded >= _LOOKS_KEPT:
            self.looks.append(_look(image, self.box))
        return _sighting(number, image, self.box, others)

    def note(self, image: np.ndarray, others: list[Detection]) -> None:
        for other in others:
            if _apart(self.box, other) < _CROWDED:
                self.since_crowded = 0
            else:
                self.rivals.append(_look(image, other))

    def _is_own(self, image: np.ndarray, face: Detection) -> bool:
        reach = min(_REACH + _REACH_PER_MISS * self.misses, _FARTHEST)
        if _apart(self.box, face) > reach or not 1 / _GROWTH < face.size / self.box.size < _GROWTH:
            return False
        # The detector's size and roll jitter more than a head moves between frames.
        views = [_look(image, face), _look(image, replace(self.box, x=face.x, y=face.y))]
        own, rival = (
            max((_likeness(view, look) for view in views for look in looks), default=0)
            for looks in (self.looks, self.rivals)
        )
        change = np.abs(_tones(image, face) - self.tones).mean() / (self.tones.mean() + 1)
        is_steady = not self.misses and self.since_crowded >= _LOOKS_KEPT and change < _TONE_CHANGE
        return own >= (_ALIKE_ALONE if is_steady else _ALIKE) and own >= rival + _LEAD


def _faces_near(image: np.ndarray, box: Detection) -> list[Detection]:
    window = Window(box.x, box.y, box.size * _SEARCH, 90 * round(box.roll / 90))
    proposed = networks.detect(image, window)
    if not any(each.score >= _LOWEST_SCORE and _apart(box, each) < _REACH for each in proposed):
        proposed += networks.detect_degraded(image, window)
    faces: list[Detection] = []
    for each in sorted(proposed, key=lambda each: -each.score):
        if each.score >= _LOWEST_SCORE and all(_apart(face, each) > 0.4 for face in faces):
            faces.append(each)
    return faces


def _look(image: np.ndarray, box: Window) -> np.ndarray:
    """The face's features, without the shading and the outline that all heads share."""
    side = _LOOK_SIDE + 2 * _SLACK
    window = replace(box, size=box.size * _LOOK_MARGIN * side / _LOOK_SIDE)
    pixels = window.cut(image, side, cv2.BORDER_REPLICATE).astype(np.float32)
    return cv2.GaussianBlur(pixels, (0, 0), 0.8) - cv2.GaussianBlur(pixels, (0, 0), 2.5)


def _tones(image: np.ndarray, box: Window) -> np.ndarray:
    """The mean colours of 4 x 4 parts of the head."""
    head = replace(box, size=box.size * 1.3).cut(image, 24, cv2.BORDER_REPLICATE)
    return cv2.resize(head, (4, 4), interpolation=cv2.INTER_AREA).astype(np.float32)


def _likeness(view: np.ndarray, look: np.ndarray) -> float:
    return float(cv2.matchTemplate(view, look[_SLACK:-_SLACK, _SLACK:-_SLACK], cv2.TM_CCOEFF_NORMED).max())


def _apart(first: Window, second: Window) -> float:
    return float(np.hypot(first.x - second.x, first.y - second.y) / max(first.size, second.size))


def _sighting(number: int, image: np.ndarray, box: Detection, others: list[Detection]) -> Sighting:
    is_crowded = any(_apart(box, other) < _CROWDED for other in others)
    return Sighting(number, box, sharpness(image, box, SIDE), is_crowded, zlib.crc32(image.tobytes()))


def _backwards(
    read: Callable[[int], np.ndarray], start: int, first: int, batch: int
) -> Iterator[tuple[int, np.ndarray]]:
    """A video decodes only forwards, so it is read in batches, and each batch is reversed."""
    for end in range(start, first, -batch):
        frames = [(number, read(number)) for number in range(max(end - batch, first), end)]
        while frames:
            yield frames.pop()
