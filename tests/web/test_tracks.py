import numpy as np
import pytest

from frweb.evidence import tracking
from frweb.evidence.models import Exhibit, Track
from recovery_engine.errors import InputError
from tests import clips
from tests.web.evidence import add, logged, pixels, post, read, refusal


@pytest.fixture
def video(owner, case, work):
    added = add(owner, case, clips.two_people(), "door.mp4", status="questioned")
    work()
    return read(owner, added)


@pytest.fixture
def found(owner, video, work):
    """The tracks of Collins and of Hopper."""
    assert post(owner, f"exhibits/{video['id']}/trackings").status_code == 202
    work()
    return sorted(listed(owner, video), key=lambda track: track["x"])


def listed(owner, video):
    return owner.get(f"/api/exhibits/{video['id']}/tracks/").json()["results"]


def spans(owner, video):
    return sorted((each["x"] > 240, each["first"], each["last"]) for each in listed(owner, video))


def picked(owner, track, work):
    assert post(owner, f"tracks/{track['id']}/integrate").status_code == 202
    work()
    return read(owner, {"id": owner.get(f"/api/tracks/{track['id']}/").json()["exhibit"]})


def test_each_face_is_listed_once_however_often_it_is_sought(owner, video, found, work):
    post(owner, f"exhibits/{video['id']}/trackings", first=4, last=12)
    assert "being followed already" in refusal(post(owner, f"exhibits/{video['id']}/trackings"))
    work()
    assert post(owner, f"exhibits/{video['id']}/tracks", frame=8, x=124, y=125).json()["id"] == found[0]["id"]
    assert spans(owner, video) == [(False, 0, 15), (True, 0, 15)]
    assert Exhibit.objects.count() == 1, "Nothing is made of a track that nobody picks"
    assert "no frame 16" in refusal(post(owner, f"exhibits/{video['id']}/trackings", last=16))
    assert "after its last" in refusal(post(owner, f"exhibits/{video['id']}/trackings", first=9, last=8))


def test_a_search_that_is_stopped_keeps_its_tracks_and_goes_on_from_there(owner, case, work, monkeypatch):
    collins, hopper = clips.heads()
    frames = [clips.scene((collins, 100))] * 10 + [clips.scene()] * 130 + [clips.scene((hopper, 300))] * 10
    video = add(owner, case, clips.encode(frames), "door.mp4")
    work()
    reported, follow_all = [], tracking.follow_all

    def report(stage):
        reported.append(stage)
        if reported.count("follow 135") == 1 and stage == "follow 135":
            raise InputError("Stopped.")

    monkeypatch.setattr(tracking, "follow_all", lambda row, _: follow_all(row, report))
    started = post(owner, f"exhibits/{video['id']}/trackings").json()
    work()
    assert spans(owner, video) == [(False, 0, 9)]
    assert "Resume" in owner.get(video["page"]).text
    post(owner, f"trackings/{started['id']}/retry")
    work()
    assert spans(owner, video) == [(False, 0, 9), (True, 140, 149)]
    assert reported.count("follow 20") == 1


def test_a_picked_track_is_one_item_that_records_its_frames(owner, case, video, found, work, finish):
    post(owner, f"tracks/{found[1]['id']}/drop", frames=[0, 1])
    picture = picked(owner, found[1], work)
    assert [each["frame"] for each in picture["integration"]["used"]] == list(range(2, 16))
    assert [each["seconds"] for each in picture["integration"]["used"]] == [n / 25 for n in range(2, 16)]
    assert (picture["status"], picture["video_sha256"]) == ("questioned", video["sha256"])
    assert owner.get(f"/api/cases/{case.id}/exhibits/").json()["count"] == 2
    assert logged("track.integrated") == [
        "Integrated frames 2 to 15 (0:00:00.080 to 0:00:00.600) of door.mp4 as "
        f"door track {found[1]['number']}.png"
    ]
    best, whole = (
        pixels(owner.get(f"/api/exhibits/{picture['id']}/{name}/")) for name in ("best-frame", "original")
    )
    assert best.shape == whole.shape
    assert np.abs(best.astype(int) - whole).mean() < 4, "The codec's own error"
    (face,) = picture["faces"]
    assert finish(post(owner, f"faces/{face['id']}/recoveries"))["summary"]["fit"] == "good"
    assert "follow the face again" in refusal(post(owner, f"exhibits/{picture['id']}/correct", turn=90))
    frame = post(owner, f"exhibits/{video['id']}/frames", frames=[picture["frame_index"]]).json()[0]
    assert (frame["integration"], read(owner, picture)["withdrawn_at"]) == (None, None)


@pytest.mark.parametrize(("edit", "body"), [("drop", {"frames": [5]}), ("split", {"frame": 9})])
def test_a_picture_is_withdrawn_when_one_of_its_frames_leaves_the_track(owner, found, work, edit, body):
    picture = picked(owner, found[1], work)
    assert post(owner, f"tracks/{found[1]['id']}/{edit}", **body).status_code < 300
    assert "taken out of its track" in read(owner, picture)["withdrawal_reason"]
    again = picked(owner, found[1], work)
    assert {each["frame"] for each in again["integration"]["used"]}.isdisjoint(
        {5} if edit == "drop" else range(9, 16)
    )


def test_tracks_are_split_and_joined_but_never_into_two_people_unasked(owner, video, found, sface):
    collins, hopper = found
    later, others_later = (post(owner, f"tracks/{each['id']}/split", frame=8).json() for each in found)
    assert spans(owner, video) == [(False, 0, 7), (False, 8, 15), (True, 0, 7), (True, 8, 15)]
    assert "on either side" in refusal(post(owner, f"tracks/{later['id']}/split", frame=8))
    assert "at least one" in refusal(post(owner, f"tracks/{later['id']}/drop", frames=list(range(8, 16))))
    assert "two places" in refusal(post(owner, f"tracks/{collins['id']}/join", track=hopper["id"]))
    assert post(owner, f"tracks/{collins['id']}/join", track=others_later["id"]).status_code == 409
    post(owner, f"tracks/{later['id']}/drop", frames=[9])
    joined = post(owner, f"tracks/{collins['id']}/join", track=later["id"]).json()
    assert ([each["frame"] for each in joined["sightings"]], joined["excluded"]) == (list(range(16)), [9])
    assert (joined["ends"], Track.objects.count()) == (["video", "video"], 3)


def test_a_drawn_box_starts_a_track(owner, video, work):
    address = f"exhibits/{video['id']}/tracks"
    assert "on the frame" in refusal(post(owner, address, frame=0, x=999, y=125, size=60))
    post(owner, address, frame=0, x=100, y=125, size=70)
    work()
    assert spans(owner, video) == [(False, 0, 15)]


def test_a_picture_tells_of_the_analysts_steps_and_of_a_join_that_was_overruled(owner, found, work, sface):
    later = [post(owner, f"tracks/{each['id']}/split", frame=8).json() for each in found]
    post(owner, f"tracks/{found[0]['id']}/join", track=later[1]["id"], overrule=True)
    picture = picked(owner, found[0], work)
    assert "though they seem to show two people" in picture["integration"]["steps"][-1]["text"]
    recovery = post(owner, f"faces/{picture['faces'][0]['id']}/recoveries").json()
    assert "different people" in recovery["doubts"][0]
    post(owner, f"tracks/{found[0]['id']}/split", frame=8)
    again = picked(owner, found[0], work)
    assert (again["caution"], again["name"].endswith("version 2.png")) == ("", True)
