"""What an analyst has excluded stays excluded, and two people never make one face unasked."""

import numpy as np
import pytest

from frweb.evidence.models import Face, Track
from tests import clips
from tests.web import photos
from tests.web.evidence import add, logged, post, read
from tests.web.examining import add_face


@pytest.fixture
def track(owner, case, work):
    video = add(owner, case, clips.two_people(), "door.mp4", status="questioned")
    work()
    post(owner, f"exhibits/{video['id']}/tracks", frame=3, x=109, y=125)
    work()
    return Track.objects.get()


def take(owner, track, frames, **more):
    return post(owner, f"tracks/{track.id}/person", frames=frames, **more)


def ticked(owner, track):
    return {
        frame
        for frame, _, is_ticked in owner.get(track.video.get_absolute_url()).context["offers"]
        if is_ticked
    }


def test_an_unticked_frame_leaves_the_person_and_stays_unticked(owner, track):
    first, second = take(owner, track, [3, 11]).json()["taken"]
    assert ticked(owner, track) >= {3, 11}
    person = take(owner, track, [3], excluded=[11]).json()
    assert person["faces"] == person["taken"] == [first]
    assert (Face.objects.get(pk=second).person, 11 in ticked(owner, track)) == (None, False)
    assert take(owner, track, [3], excluded=[3]).status_code == 400


def test_not_this_person_holds_until_it_is_overruled_by_name(owner, track):
    person = take(owner, track, [3, 11]).json()
    recovery = post(owner, f"persons/{person['id']}/recoveries").json()

    def doubts():
        return owner.get(f"/api/recoveries/{recovery['id']}/").json()["doubts"]

    post(owner, f"faces/{person['taken'][1]}/separate")
    assert 11 not in ticked(owner, track)
    assert take(owner, track, [3, 11]).status_code == 409
    assert take(owner, track, [3], excluded=[11]).status_code == 201
    assert "different people" in doubts()[0]
    assert take(owner, track, [3, 11], overrule=True).status_code == 201
    assert (doubts(), logged("person.overruled")) == ([], ["Overruled that Person 2 is not Person 1"])


def test_a_separation_outlasts_a_merger_with_a_third_person(owner, case):
    third, kept, parted = (add_face(case, status="questioned") for _ in range(3))

    def confirm(*faces):
        return post(owner, f"cases/{case.id}/persons", faces=[face.id for face in faces]).status_code

    assert [confirm(third), confirm(kept, parted)] == [201, 201]
    post(owner, f"faces/{parted.id}/separate")
    assert [confirm(third, kept), confirm(third, parted)] == [201, 409]


def test_two_people_as_one_stop_the_recovery_until_an_examiner_says_to_go_on(
    owner, case, work, finish, sface
):
    heads = [
        add(owner, case, photos.encode(np.kron(head, np.ones((2, 2, 1), np.uint8))), status="known")
        for head in clips.heads()
    ]
    work()
    person = post(
        owner, f"cases/{case.id}/persons", faces=[read(owner, each)["faces"][0]["id"] for each in heads]
    )
    asked = post(owner, f"persons/{person.json()['id']}/recoveries").json()
    work()
    stopped = owner.get(f"/api/recoveries/{asked['id']}/").json()
    assert (stopped["is_mismatch"], stopped["summary"], stopped["job"]["state"]) == (True, None, "failed")
    assert "Are these one person?" in owner.get(asked["page"]).text
    done = finish(post(owner, f"recoveries/{asked['id']}/retry", allow_mismatch=True))
    assert done["summary"]["identity_check"] == {"groups": [[1], [2]], "unchecked": [], "allowed_by": "owner"}
    assert "seem to show different people" in owner.get(asked["page"]).text
    assert "blend of different people" in done["doubts"][0]
