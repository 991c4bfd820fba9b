import tracemalloc

import cv2
import numpy as np
import pytest

from recovery_engine.errors import NoFaceError
from recovery_engine.io.images import read_image
from recovery_engine.io.video import Frame
from recovery_engine.perception import networks
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking import searching, single, tracker
from tests.clips import heads, reader_of, scene

CROSSING = range(100, 388, 8), range(380, 92, -8)


def follow(frames, start, x, times=None):
    read = reader_of(frames, times)
    first = next(read([start]))
    return single.follow(read, len(frames), first, single.face_at(first, x, 125))


def follow_all(frames, times=None):
    return list(tracker.find_tracks(reader_of(frames, times)(range(len(frames)))))


def numbers(track):
    return [each.frame for each in track.sightings]


def crossing():
    return [scene(*zip(heads(), places, strict=True)) for places in zip(*CROSSING, strict=True)]


@pytest.mark.parametrize("chosen", [0, 1], ids=["behind", "in front"])
@pytest.mark.parametrize("start", [0, 35], ids=["forwards", "backwards"])
def test_a_track_stays_with_its_person_when_two_cross(chosen, start):
    track = follow(crossing(), start, CROSSING[chosen][start])
    assert len(track.sightings) >= (30 if chosen else 12)
    for each in track.sightings:
        assert each.box.x == pytest.approx(CROSSING[chosen][each.frame], abs=12)
    if not chosen:
        assert not {16, 17, 18, 19} & set(numbers(track)), "There the face is wholly covered"


def test_every_face_gets_one_track_and_is_known_again_after_it_was_covered(sface):
    behind, in_front = sorted(follow_all(crossing()), key=lambda track: track.sightings[0].box.x)
    for track, path in zip((behind, in_front), CROSSING, strict=True):
        assert [each.box.x for each in track.sightings] == pytest.approx(
            [path[n] for n in numbers(track)], abs=12
        )
        assert (numbers(track)[0], numbers(track)[-1], track.ends) == (0, 35, ("video", "video"))
    assert numbers(in_front) == list(range(36))


def test_small_faces_in_a_large_frame_are_followed_from_their_first_frame(sface):
    small, frames = cv2.resize(heads()[0], (40, 40), interpolation=cv2.INTER_AREA), []
    for n in range(14):
        frames.append(frame := np.full((720, 1280, 3), 90, np.uint8))
        for top in (100, 400) if n >= 3 else ():
            frame[top : top + 40, 600 + n : 640 + n] = small
    assert [numbers(track) for track in follow_all(frames)] == [list(range(3, 14))] * 2


def test_a_track_ends_when_another_takes_the_persons_place():
    collins, hopper = heads()
    slides_in = [scene((collins, 200), (hopper, max(340 - 5 * n, 200))) for n in range(36)]
    track = follow(slides_in, 0, 200)
    assert 5 < track.sightings[-1].frame < 24
    assert track.ends == ("video", "crowded")
    assert numbers(follow([scene((collins, 200))] * 3 + [scene((hopper, 200))] * 3, 0, 200)) == [0, 1, 2]


def test_a_track_bridges_a_gap_and_has_a_limit(monkeypatch):
    monkeypatch.setattr(single, "MAX_FRAMES", 12)
    frames = [scene() if n in (3, 4) else scene((heads()[0], 100 + 10 * n)) for n in range(10)]
    track = follow(frames, 1, 110)
    assert (numbers(track), track.ends) == ([0, 1, 2, 5, 6, 7], ("video", "limit"))
    with pytest.raises(NoFaceError, match="at that point"):
        follow(frames, 1, 400)


def test_a_drawn_box_follows_what_no_detector_takes_for_a_face():
    blot = cv2.resize(np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8), (120, 120))
    read = reader_of([scene((blot, 100 + 4 * n)) for n in range(12)] + [scene()] * 12)
    track = single.follow(read, 24, next(read([5])), Detection(120, 120, 80, score=0))
    # The look is placed to one of its 32 steps across the box.
    assert [each.box.x for each in track.sightings] == pytest.approx(range(100, 148, 4), abs=2 * 80 / 32)


@pytest.fixture(scope="module")
def look_alikes(shared, sface):
    """Two people in one studio pose, whom only the face network tells apart."""
    paths = (shared / f"data/london/test/{person}/neutral_front.jpg" for person in ("144", "136"))
    return [cv2.resize(read_image(path), (192, 240), interpolation=cv2.INTER_AREA) for path in paths]


@pytest.mark.parametrize("n_blended", [0, 10, 60], ids=["cut", "dissolve", "slow dissolve"])
def test_a_track_never_reaches_the_next_person_in_the_same_place(look_alikes, n_blended):
    shares = np.r_[[0] * 5, np.linspace(0, 1, n_blended + 2), [1] * 25]
    frames = [cv2.addWeighted(look_alikes[0], 1 - share, look_alikes[1], share, 0) for share in shares]
    chosen, found = follow(frames, 0, 96), follow_all(frames)
    assert chosen.ends[1] in ("changed", "cut")
    for track in (chosen, *found):
        assert not {0, 1} <= set(shares[numbers(track)])
    assert {shares[frame] for track in found for frame in numbers(track)} >= {0, 1}


def test_a_track_ends_at_a_cut_a_pause_and_a_new_size_even_on_the_same_face():
    here, even = scene((heads()[0], 200)), [0, 0.1, 0.2, 0.3]
    elsewhere = np.where((here == 90).all(2, keepdims=True), np.uint8(200), here)
    for later, times in ((elsewhere, even), (here, [0, 0.1, 60, 60.1]), (here[:, :400].copy(), even)):
        frames = [here, here, later, later]
        for start, followed in ((0, [0, 1]), (3, [2, 3])):
            track = follow(frames, start, 200, times)
            assert (numbers(track), "cut" in track.ends) == (followed, True)
        assert list(map(numbers, follow_all(frames, times))) == [[0, 1], [2, 3]]


def test_a_recorder_that_takes_a_frame_every_few_seconds_is_not_pausing():
    frames, times = [scene((heads()[0], 200 + n)) for n in range(5)], [0, 5, 10, 15, 20]
    assert list(map(numbers, follow_all(frames, times))) == [[0, 1, 2, 3, 4]]


def test_an_empty_scene_is_hardly_searched_and_takes_no_memory(monkeypatch):
    searches, empty = [], scene()
    monkeypatch.setattr(searching, "faces_in_frame", lambda image: searches.append(1) or [])
    tracemalloc.start()
    assert list(tracker.find_tracks(Frame(n, n / 25, empty.copy()) for n in range(1500))) == []
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(searches) < 15
    assert peak < 50 * empty.nbytes


def test_faces_are_followed_without_yunet_too(monkeypatch):
    monkeypatch.setattr(networks, "has_yunet", lambda: False)
    monkeypatch.setattr(networks, "run_yunet", lambda pixels: np.empty((0, 15)))
    (track,) = follow_all([scene((heads()[0], 100 + 3 * n)) for n in range(8)])
    assert [each.box.x for each in track.sightings] == pytest.approx(range(100, 124, 3), abs=8)
