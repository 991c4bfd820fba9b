"""Gives each follower its face in a frame."""

from collections.abc import Sequence

import numpy as np

from recovery_engine.geometry.window import Window
from recovery_engine.io.video import Frame
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.finding import SAME_FACE, faces_near, merged
from recovery_engine.perception.tracking.follower import Follower
from recovery_engine.perception.tracking.tracks import apart

# A face that two followers claim goes to the one that it is this much more like, or to neither.
_LEAD = 0.08


def assign(
    followers: Sequence[Follower],
    frame: Frame,
    found: Sequence[Detection] = (),
    taken: Sequence[Window] = (),
    may_skip: bool = True,
) -> list[Window]:
    """Where the followers' faces are. `found` are known already, and `taken` are other people's."""
    # A face that skips this frame is expected to be where it was heading.
    headed = {each: each.expected for each in followers}
    resting = [headed[each] for each in followers if may_skip and each.skips(frame)]
    followers, taken = [each for each in followers if headed[each] not in resting], [*taken, *resting]
    faces = merged([*found, *(face for each in followers for face in faces_near(frame.image, each.expected))])
    free = [face for face in faces if not is_among(face, taken)]
    claims = list(filter(None, (each.claim(frame.image, face) for each in followers for face in free)))
    own: dict[Follower, Detection] = {}
    for claim in sorted(claims, key=lambda claim: -claim.likeness):
        if claim.follower in own or claim.face in own.values():
            continue
        rivals = [each for each in claims if each.face is claim.face and each is not claim]
        lead = claim.likeness - max((each.likeness for each in rivals if each.follower not in own), default=0)
        others = [*resting, *(face for face in faces if face is not claim.face)]
        if lead >= _LEAD and claim.follower.takes(frame, claim, _to_nearest(claim.face, others)):
            own[claim.follower] = claim.face
    for follower in (each for each in followers if each not in own):
        others, face = [*taken, *own.values()], follower.by_look(frame.image)
        guess = follower.claim(frame.image, face) if face and not is_among(face, [*faces, *others]) else None
        if guess and follower.takes(frame, guess, _to_nearest(guess.face, [*faces, *others])):
            own[follower] = guess.face
        else:
            catch_up(follower)
            follower.miss(_to_nearest(follower.expected, others))
    return [*own.values(), *resting]


def catch_up(follower: Follower) -> None:
    for frame in follower.take_back_skips():
        assign([follower], frame, may_skip=False)


def is_among(face: Window, others: Sequence[Window]) -> bool:
    return _to_nearest(face, others) <= SAME_FACE


def _to_nearest(face: Window, others: Sequence[Window]) -> float:
    return min((apart(face, other) for other in others), default=np.inf)
