"""Every face in a stretch of video."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from recovery_engine.geometry.window import Window
from recovery_engine.io.video import Frame
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.appearance import Portrait
from recovery_engine.perception.tracking.assignment import assign, catch_up, is_among
from recovery_engine.perception.tracking.finding import STARTING_SCORE, faces_in_frame
from recovery_engine.perception.tracking.follower import MOST_MISSES, SHORT_GAP, Follower
from recovery_engine.perception.tracking.searching import BYTES_KEPT, SEARCH_FRAMES, Step, steps_through
from recovery_engine.perception.tracking.tracks import MAX_FRAMES, End, Track, apart

_SURE_SCORE, _FEWEST_SURE = 0.7, 3
# A face that was hidden for up to so many frames is known again by the face network, near where it was.
_LONGEST_GAP, _NEAR, _NEAR_PER_FRAME = 60, 1.0, 0.1
# Above the same-person check's threshold. At 0.25, none of 24 studio heads in crowded scenes took another's.
_LINK_MARGIN, _FEWEST_LINKED = 0.25, 8


@dataclass(frozen=True, eq=False)
class _Piece:
    """A track that has ended, but that a later one may carry on."""

    track: Track
    best: Portrait

    def may_precede(self, later: Track) -> bool:
        last, first = self.track.sightings[-1], later.sightings[0]
        gap, length = first.frame - last.frame, len(self.track.sightings) + len(later.sightings)
        is_near = apart(last.box, first.box) <= _NEAR + _NEAR_PER_FRAME * gap
        return 0 < gap <= _LONGEST_GAP and is_near and length <= MAX_FRAMES


@dataclass
class Tracker:
    """Give it each step in turn. It keeps a few frames, and nothing of a track that it has given."""

    _followers: dict[Follower, End] = field(default_factory=dict)
    """Each with why its track starts where it does."""
    _pieces: list[_Piece] = field(default_factory=list)
    _recent: deque[tuple[Frame, list[Window]]] = field(default_factory=deque)
    """With the faces in each that belong to a track."""
    _opening: tuple[int, End] = (-1, End.VIDEO)

    @property
    def unfinished_since(self) -> int | None:
        """The first frame of which a track may still be given."""
        starts = [each.sightings[0].frame for each in self._followers]
        starts += [each.track.sightings[0].frame for each in self._pieces]
        return min([*starts, self._recent[0][0].number]) if self._recent else None

    def step(self, step: Step) -> list[Track]:
        """The tracks that have ended."""
        frame, found = step.frame, step.faces or []
        ended = self.finish(End.CUT) if step.is_after_cut else []
        if not self._recent:
            self._opening = frame.number, End.CUT if step.is_after_cut else End.VIDEO
        self._recent.append((frame, assign(list(self._followers), frame, found)))
        if len(self._recent) > min(2 * SEARCH_FRAMES, max(BYTES_KEPT // frame.image.nbytes, 1)):
            self._recent.popleft()
        self._start_tracks(found)
        for follower in list(self._followers):
            if follower.misses > MOST_MISSES or len(follower.sightings) >= MAX_FRAMES:
                self._end(follower, End.LIMIT)
        return ended + self._release(frame.number - _LONGEST_GAP - len(self._recent))

    def finish(self, why: End = End.VIDEO) -> list[Track]:
        """The tracks that are still going on."""
        if self._recent:
            self._start_tracks(faces_in_frame(self._recent[-1][0].image))
        for follower in list(self._followers):
            self._end(follower, why)
        tracks = sorted((each.track for each in self._pieces), key=lambda track: track.sightings[0].frame)
        self._recent.clear()
        self._pieces = []
        return tracks

    def _start_tracks(self, found: Sequence[Detection]) -> None:
        """Each is first followed back to where it came in."""
        *earlier, (frame, taken) = self._recent
        for face in found:
            if face.score < STARTING_SCORE or is_among(face, taken):
                continue
            # A follower that has refused this face must not take it back later.
            for lost in [each for each in self._followers if each.misses and is_among(face, [each.expected])]:
                self._end(lost, End.LOST)
            backwards = Follower(frame, face)
            for before, theirs in reversed(earlier):
                theirs += assign([backwards], before, taken=theirs, may_skip=False)
                if backwards.misses > SHORT_GAP:
                    break
            backwards.settle()
            follower = Follower(frame, face)
            follower.sightings[:1] = backwards.sure_sightings[::-1]
            opening, why = self._opening
            self._followers[follower] = why if follower.sightings[0].frame == opening else End.LOST
            taken.append(face)

    def _end(self, follower: Follower, why: End) -> None:
        catch_up(follower)
        follower.settle()
        track = Track(follower.sure_sightings, (self._followers.pop(follower), follower.trouble or why))
        self._add(track, follower.best)
        if follower.stranger:
            sightings, portrait = follower.stranger
            self._add(Track(sightings, (End.CHANGED, End.LOST)), portrait)

    def _add(self, track: Track, best: Portrait) -> None:
        near = [each for each in self._pieces if each.may_precede(track)]
        same = [
            each
            for each in near
            if len(track.sightings) >= _FEWEST_LINKED and best.is_same_as(each.best, _LINK_MARGIN)
        ]
        if earlier := max(same, key=lambda each: each.track.sightings[-1].frame, default=None):
            self._pieces.remove(earlier)
            track = Track(earlier.track.sightings + track.sightings, (earlier.track.ends[0], track.ends[1]))
            best = max(best, earlier.best, key=lambda each: each.sighting.merit)
        if best.sighting in track.sightings:
            track = replace(track, thumbnail=(best.sighting, best.head))
        self._pieces.append(_Piece(track, best))

    def _release(self, ended_before: int) -> list[Track]:
        """The pieces that no follower, present or future, can carry on."""
        begun = [Track(each.sightings[:1], (why, why)) for each, why in self._followers.items()]
        done = [
            each
            for each in self._pieces
            if each.track.sightings[-1].frame < ended_before and not any(map(each.may_precede, begun))
        ]
        self._pieces = [each for each in self._pieces if each not in done]
        return [each.track for each in done]


def is_sure(track: Track) -> bool:
    """A pattern that passes for a face mostly does so for a frame or two, and weakly."""
    n_sure = sum(each.box.score >= _SURE_SCORE for each in track.sightings)
    is_whole_shot = {*track.ends} <= {End.VIDEO, End.STRETCH, End.CUT}
    return n_sure >= min(_FEWEST_SURE, len(track.sightings) if is_whole_shot else _FEWEST_SURE)


def find_tracks(frames: Iterable[Frame], is_kept: Callable[[Track], bool] = is_sure) -> Iterator[Track]:
    """Each soon after it ends."""
    tracker = Tracker()
    for step in steps_through(frames):
        yield from filter(is_kept, tracker.step(step))
    yield from filter(is_kept, tracker.finish())
