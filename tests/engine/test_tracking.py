import cv2
import numpy as np
import pytest

from recovery_engine.errors import NoFaceError
from recovery_engine.io.images import read_image
from recovery_engine.perception import tracking
from tests.clips import heads, scene


def follow(frames, start, x):
    return tracking.follow(frames.__getitem__, len(frames), start, (x, 125))


@pytest.mark.parametrize("chosen", [0, 1], ids=["behind", "in front"])
@pytest.mark.parametrize("start", [0, 35], ids=["forwards", "backwards"])
def test_a_track_stays_with_its_person_when_two_cross(chosen, start):
    paths = [range(100, 388, 8), range(380, 92, -8)]
    frames = [scene(*zip(heads(), places, strict=True)) for places in zip(*paths, strict=True)]
    track = follow(frames, start, paths[chosen][start])
    followed = [each.frame for each in track.sightings]
    assert len(followed) >= (30 if chosen else 12)
    for each in track.sightings:
        assert each.box.x == pytest.approx(paths[chosen][each.frame], abs=12)
    if not chosen:
        assert not {16, 17, 18, 19} & set(followed), "There the face is wholly covered"


def test_a_track_ends_when_another_takes_the_persons_place():
    collins, hopper = heads()
    slides_in = [scene((collins, 200), (hopper, max(340 - 5 * n, 200))) for n in range(36)]
    track = follow(slides_in, 0, 200)
    assert 5 < track.sightings[-1].frame < 24
    assert track.ends == ("video", "crowded")

    track = follow([scene((collins, 200))] * 3 + [scene((hopper, 200))] * 3, 0, 200)
    assert ([each.frame for each in track.sightings], track.ends[1]) == ([0, 1, 2], "lost")
    assert len(track.sharpest()) == 1, "A repeated frame is offered once"


def test_a_track_bridges_a_gap_and_has_a_limit(monkeypatch):
    monkeypatch.setattr(tracking, "FRAMES_EACH_WAY", 6)
    frames = [scene() if n in (3, 4) else scene((heads()[0], 100 + 10 * n)) for n in range(10)]
    track = follow(frames, 1, 110)
    assert ([each.frame for each in track.sightings], track.ends) == ([0, 1, 2, 5, 6, 7], ("video", "limit"))
    with pytest.raises(NoFaceError, match="at that point"):
        follow(frames, 1, 400)


@pytest.fixture(scope="module")
def look_alikes(shared, sface):
    """Two people in one studio pose, whom only the face network tells apart."""
    paths = (shared / f"data/london/test/{person}/neutral_front.jpg" for person in ("144", "136"))
    return [cv2.resize(read_image(path), (192, 240), interpolation=cv2.INTER_AREA) for path in paths]


@pytest.mark.parametrize("n_blended", [0, 10], ids=["cut", "dissolve"])
def test_a_track_never_reaches_the_next_person_in_the_same_place(look_alikes, n_blended):
    shares = np.r_[0, np.linspace(0, 1, n_blended + 2), 1]
    frames = [cv2.addWeighted(look_alikes[0], 1 - share, look_alikes[1], share, 0) for share in shares]
    track = follow(frames, 0, 96)
    assert all(shares[each.frame] < 1 for each in track.sightings)
    assert track.ends[1] in ("changed", "cut")
    assert 0 in shares[[each.frame for each in track.sharpest()]], "The chosen face is on offer"


def test_a_track_ends_at_a_cut_a_pause_and_a_new_size_even_on_the_same_face():
    here = scene((heads()[0], 200))
    elsewhere = np.where((here == 90).all(2, keepdims=True), np.uint8(200), here)
    for later, pauses in ((elsewhere, ()), (here, {2}), (here[:, :400].copy(), ())):
        frames = [here, here, later, later]
        for start, followed in ((0, [0, 1]), (3, [2, 3])):
            track = tracking.follow(frames.__getitem__, 4, start, (200, 125), pauses=pauses)
            assert ([each.frame for each in track.sightings], "cut" in track.ends) == (followed, True)
