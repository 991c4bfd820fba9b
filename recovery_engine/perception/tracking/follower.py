"""One face from frame to frame: where to expect it, and whether it is still one person's."""

import bisect
from collections import deque
from dataclasses import dataclass

import numpy as np

from recovery_engine.geometry.window import Window
from recovery_engine.io.video import Frame
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.appearance import ALIKE, SHOT_MARGIN, Look, Portrait
from recovery_engine.perception.tracking.tracks import End, Sighting, apart, interpolated

MOST_MISSES, SHORT_GAP = 8, 2
_MOST_UNDETECTED = 30
# Distances are in sides of the face's box.
_REACH, _REACH_PER_MISS = 0.7, 0.1
_CROWDED, _TOUCHING = 1.2, 0.8
_GROWTH = 1.45
# With nobody near, a face must be this much like its last sighting: less if its colours have hardly changed.
# After a gap or in a crowd, more is asked.
_ALIKE_NEXT, _ALIKE_IN_TONE, _ALIKE_LATER = 0.5, 0.3, 0.65
# A face that is alone and steady is looked at this often, and its boxes in between are interpolated.
_STEP_SECONDS, _LONGEST_STEP = 0.125, 3
_LOOKS_KEPT, _CLEARLY_BETTER = 3, 1.3
# The face network is slow, so it is asked about a doubt after so many looks, or later in a crowd.
_USUAL_DOUBT, _LONGEST_DOUBT = 15, 30
_TRIED_EVERY = 5


@dataclass(frozen=True)
class Claim:
    """A face that may be the follower's."""

    follower: "Follower"
    face: Detection
    look: Look
    likeness: float


class Follower:
    def __init__(self, frame: Frame, box: Detection) -> None:
        """A box with a score of 0 was drawn, and its face may never be detected."""
        self.sightings = [Sighting(frame.number, frame.seconds, box)]
        self.misses = self._undetected = 0
        self._is_drawn, self._speed = not box.score, np.zeros(2)
        # The detector's size and roll jitter more than a head moves, so looks are cut by a steadier box.
        self._box = Window(box.x, box.y, box.size, 90 * round(box.roll / 90))
        self._looks = deque([look := Look(frame.image, self._box)], _LOOKS_KEPT)
        self.best = self._trusted = Portrait(frame.image, self.sightings[0], look)
        self._untrusted, self._is_in_doubt = deque[Portrait](), False
        self._skipped, self._is_steady = list[Frame](), False
        self.stranger: tuple[list[Sighting], Portrait] | None = None
        """The sightings that it gave up as another person's."""
        self._sure_until, self._trouble = self.sightings[0], End.LOST

    @property
    def expected(self) -> Window:
        x, y = (self._box.x, self._box.y) + self._speed * self._steps
        return Window(x, y, self._box.size, self._box.roll)

    @property
    def _steps(self) -> int:
        return self.misses + len(self._skipped) + 1

    @property
    def sure_sightings(self) -> list[Sighting]:
        """Without those at the end that no detection confirms."""
        return self.sightings[: len(self.sightings) - self._undetected * (not self._is_drawn)]

    @property
    def trouble(self) -> End | None:
        return self._trouble if self.misses or (self._undetected and not self._is_drawn) else None

    def skips(self, frame: Frame) -> bool:
        """Whether it can do without this frame."""
        waited = abs((frame.seconds or 0) - (self.sightings[-1].seconds or 0))
        if (
            not self._is_steady
            or self._steps >= _LONGEST_STEP
            or waited * (1 + 1 / self._steps) > _STEP_SECONDS
        ):
            return False
        self._skipped.append(frame)
        return True

    def take_back_skips(self) -> list[Frame]:
        """The frames that it skipped, where no sighting follows to interpolate to."""
        frames, self._skipped = self._skipped, []
        return frames

    def claim(self, image: np.ndarray, face: Detection) -> Claim | None:
        """None if it is too far off, or of another size."""
        is_near = apart(self.expected, face) <= _REACH + _REACH_PER_MISS * self.misses
        if not (is_near and 1 / _GROWTH < face.size / self._box.size < _GROWTH):
            return None
        look, likeness = Look(image, self._steadied(face)), 0.0
        for earlier in reversed(self._looks):
            if (likeness := max(likeness, look.find(earlier)[0])) >= ALIKE:
                break
        return Claim(self, face, look, likeness)

    def by_look(self, image: np.ndarray) -> Detection | None:
        """Where the detector misses a face that is still there."""
        if self.misses > SHORT_GAP or (self._undetected >= _MOST_UNDETECTED and not self._is_drawn):
            return None
        around = Look(image, self.expected, is_wide=True)
        likeness, place = around.find(self._looks[-1])
        # Step by step, a look could turn into whatever slides in front.
        if likeness < ALIKE or (self._is_drawn and around.find(self.best.look)[0] < _ALIKE_NEXT):
            return None
        return Detection(place[0], place[1], self._box.size, self.sightings[-1].box.roll, 0.0)

    def takes(self, frame: Frame, claim: Claim, to_next_face: float) -> bool:
        """Go on with this face, unless it looks like another's."""
        face, look, is_touched = claim.face, claim.look, to_next_face < _TOUCHING
        is_alone = self.misses <= SHORT_GAP and not is_touched
        next_time = _ALIKE_IN_TONE if look.has_tones_of(self._looks[-1]) else _ALIKE_NEXT
        if claim.likeness < (next_time if is_alone else _ALIKE_LATER):
            return False
        sighting = Sighting(frame.number, frame.seconds, face, to_next_face < _CROWDED)
        self._advance(portrait := Portrait(frame.image, sighting, look))
        self._is_steady = is_alone and claim.likeness >= _ALIKE_LATER and face.score > 0
        self._untrusted.append(portrait)
        # Small steps can lead anywhere: another head slides in front, or one face dissolves into the next.
        self._is_in_doubt |= not is_alone or look.find(self._trusted.look)[0] < ALIKE
        if len(self._untrusted) > (_LONGEST_DOUBT if is_touched else _USUAL_DOUBT):
            self.settle()
            self._sure_until = self._untrusted.popleft().sighting if self._untrusted else self._sure_until
        return True

    def settle(self) -> None:
        """Ask the face network about a doubt. If it sees another person, the track ends before they came."""
        if not self._is_in_doubt:
            return
        looks = self._untrusted
        latest = next((each for each in list(looks)[::-_TRIED_EVERY] if each.embedding), looks[-1])
        if self._is_same_person(latest) is not False:
            self._trust(latest)
            return
        before = looks.index(latest)
        n_own = bisect.bisect(looks, False, hi=before, key=lambda each: not self._is_same_person(each))
        first_other = bisect.bisect(looks, False, n_own, before, key=latest.is_same_as)
        self.stranger = self.sightings[self.sightings.index(looks[first_other].sighting) :], latest
        last = looks[n_own - 1].sighting if n_own else self._sure_until
        del self.sightings[self.sightings.index(last) + 1 :]
        self._trouble = End.CROWDED if latest.sighting.is_crowded else End.CHANGED
        self.misses, self._undetected, self._is_in_doubt = MOST_MISSES + 1, 0, False

    def miss(self, to_next_face: float) -> None:
        self.misses, self._is_steady = self.misses + 1, False
        if to_next_face < _CROWDED and self._trouble is End.LOST:
            self._trouble = End.CROWDED

    def _advance(self, portrait: Portrait) -> None:
        face = portrait.sighting.box
        step = np.array([face.x - self._box.x, face.y - self._box.y]) / self._steps
        self._speed += (step - self._speed) * (0.3 if len(self.sightings) > 1 else 0.6)
        self._undetected = 0 if face.score else self._undetected + 1 + len(self._skipped)
        self.sightings += interpolated(self.sightings[-1], portrait.sighting, self._skipped)
        self._box, self.misses, self._skipped = self._steadied(face), 0, []
        self._trouble = End.CROWDED if portrait.sighting.is_crowded else End.LOST
        if face.score or self._is_drawn:
            self._looks.append(portrait.look)
        self.sightings.append(portrait.sighting)

    def _steadied(self, face: Window) -> Window:
        return Window(face.x, face.y, 0.7 * self._box.size + 0.3 * face.size, self._box.roll)

    def _trust(self, portrait: Portrait) -> None:
        best = max(self._untrusted, key=lambda each: each.sighting.merit)
        # It must be clearly better, or the best would follow a slow dissolve.
        if best.sighting.merit > _CLEARLY_BETTER * self.best.sighting.merit:
            self.best = best
        self._trusted, self._sure_until, self._is_in_doubt = portrait, self.sightings[-1], False
        self._untrusted.clear()

    def _is_same_person(self, portrait: Portrait) -> bool | None:
        """By the face network, or None where it cannot tell. Two people in one pose pass every other test.

        The best sighting is asked as well as the last, so that a dissolve cannot change the person in steps.
        """
        if (new := portrait.embedding) is None:
            return None
        if (best := self.best.embedding) and new.margin(best) < SHOT_MARGIN / (1 if new.is_clear else 2):
            return False
        return not self._trusted.embedding or portrait.is_same_as(self._trusted)
