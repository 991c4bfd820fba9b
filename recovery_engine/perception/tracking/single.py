"""The one face that an analyst chose, followed both ways."""

from collections.abc import Iterator
from dataclasses import replace

from recovery_engine.errors import NoFaceError
from recovery_engine.geometry.window import Window
from recovery_engine.io.video import Frame, Read
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.assignment import assign, is_among
from recovery_engine.perception.tracking.finding import STARTING_SCORE, faces_in_frame, faces_near
from recovery_engine.perception.tracking.follower import MOST_MISSES, Follower
from recovery_engine.perception.tracking.searching import BYTES_KEPT
from recovery_engine.perception.tracking.shots import Shot
from recovery_engine.perception.tracking.tracks import MAX_FRAMES, End, Sighting, Track, apart

# In sides of the face's box.
_ON_FACE, _WATCHED = 0.75, 3.0


def face_at(frame: Frame, x: float, y: float) -> Detection:
    point = Window(x, y, 0)
    chosen = min(faces_in_frame(frame.image), key=lambda face: apart(face, point), default=None)
    if chosen is None or apart(chosen, point) > _ON_FACE:
        raise NoFaceError(f"No face was found at that point of frame {frame.number}. Draw a box around it.")
    return chosen


def follow(read: Read, n_frames: int, start: Frame, face: Detection) -> Track:
    """A `face` with a score of 0 was drawn."""
    first, last = max(start.number - MAX_FRAMES // 2, 0), min(start.number + MAX_FRAMES // 2, n_frames - 1)
    backwards = _backwards(read, start.number, first, max(BYTES_KEPT // start.image.nbytes, 1))
    before, opening = _one_way(start, face, backwards, End.VIDEO if first == 0 else End.LIMIT)
    forwards = read(range(start.number + 1, last + 1))
    after, close = _one_way(start, face, forwards, End.VIDEO if last == n_frames - 1 else End.LIMIT)
    return Track(before[:0:-1] + after, (opening, close))


def _one_way(start: Frame, face: Detection, frames: Iterator[Frame], end: End) -> tuple[list[Sighting], End]:
    """The faces near it are followed too, so that it cannot take one of them for its own."""
    chosen, shot, rivals = Follower(start, face), Shot(), list[Follower]()
    shot.ends_before(start)
    for frame in frames:
        if shot.ends_before(frame):
            end = End.CUT
            break
        taken, here = assign([chosen, *rivals], frame, may_skip=False), chosen.expected
        if chosen.misses > MOST_MISSES:
            break
        rivals = [
            each for each in rivals if each.misses <= MOST_MISSES and apart(each.expected, here) < _WATCHED
        ]
        for other in faces_near(frame.image, replace(here, size=1.5 * here.size)):
            if other.score >= STARTING_SCORE and not is_among(other, [*taken, here]):
                rivals.append(Follower(frame, other))
    chosen.settle()
    return chosen.sure_sightings, chosen.trouble or end


def _backwards(read: Read, start: int, first: int, batch: int) -> Iterator[Frame]:
    """A video decodes only forwards, so it is read in batches, and each batch is reversed."""
    for end in range(start, first, -batch):
        frames = list(read(range(max(end - batch, first), end)))
        while frames:
            yield frames.pop()
