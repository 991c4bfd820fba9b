import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from frweb.audit.models import Entry
from frweb.cases.models import Membership
from frweb.cases.services import create_case
from frweb.evidence import services as evidence
from frweb.evidence.models import Face
from frweb.examinations import verifying
from frweb.examinations.bench import page
from frweb.examinations.bench.selectors import recovery_of
from frweb.files.services import read_verified
from frweb.jobs.models import Job
from frweb.recoveries.models import Input
from frweb.recoveries.services import annotated_input, start_recovery
from recovery_engine.io.mark import has_label, is_marked
from recovery_engine.settings import Settings
from tests.web import photos
from tests.web.examining import add_face, conclude, start
from tests.web.team.working import add_photo, edit

AIDS = "reposed", "explanation", "geodesic"


def ask(client, examination, aid):
    return client.post(f"/api/examinations/{examination.id}/{aid}/")


def pixels(content):
    return np.array(Image.open(io.BytesIO(content)))


def marked_picture(address):
    content = base64.b64decode(address.removeprefix("data:image/png;base64,"))
    assert is_marked(content)
    assert has_label(pixels(content))
    return pixels(content)


def copy_of(face, case):
    return add_photo(case, "again.png", content=read_verified(face.exhibit.original).getvalue())[0]


@pytest.fixture
def people(request, owner, case, examine):
    """A draft, of a small face against the photo that it was shrunk from. At 170 its eyes are 14 px apart."""
    size = (getattr(request, "param", 170),) * 2
    small = np.array(Image.open(io.BytesIO(photos.one_face())).resize(size, Image.Resampling.BOX))
    records = examine(photos.encode(small, "PNG"), "cctv.png"), examine(photos.one_face(), "passport.jpg")
    return start(owner.user, case, *(Face.objects.get(pk=each["faces"][0]["id"]) for each in records))


@pytest.fixture
def signed(owner, case):
    return conclude(owner.user, start(owner.user, case))


@pytest.fixture
def colleague(case, log_in):
    client = log_in("colleague")
    Membership.objects.create(case=case, user=client.user, role="examiner")
    return client


@pytest.fixture
def assigned(owner, signed, colleague):
    return verifying.assign(owner.user, signed, "colleague", accept_not_blind=True)


def test_tiles_hold_the_upright_pixels_and_nothing_else(owner, case):
    upright = np.random.default_rng(0).integers(0, 256, (512, 1024, 3), np.uint8)
    exif = Image.Exif()
    exif.update({274: 3, 270: "Jane Doe"})
    content = photos.encode(upright[::-1, ::-1].copy(), "PNG", exif=exif)
    face = add_photo(case, n_faces=2, content=content)[0]
    tiles = f"/api/bench/{start(owner.user, case, face).id}/questioned/"
    tile = owner.get(tiles + "0/1/0/").content
    assert (pixels(tile) == upright[:, 512:]).all()
    assert Image.open(io.BytesIO(tile)).info == {}
    averages = upright.reshape(256, 2, 512, 2, 3).mean((1, 3))
    assert np.abs(pixels(owner.get(tiles + "1/0/0/").content) - averages).max() <= 0.5
    for beyond in ("0/2/0/", "0/0/1/", "1/1/0/", "99999999999/0/0/"):
        assert owner.get(tiles + beyond).status_code == 404
    assert owner.get(tiles.replace("questioned", "other") + "0/0/0/").status_code == 404
    assert Entry.objects.filter(action="bench.viewed", subject_id=face.exhibit_id).count() == 1


@pytest.mark.parametrize(
    ("correction", "label"), [({}, "Original"), ({"turn": 90}, "Corrected"), ({"mirror": True}, "Mirrored")]
)
def test_only_an_uncorrected_photo_is_called_the_original(case, correction, label):
    (face := add_face(case)).exhibit.correction = correction
    assert page.for_verification(case.id, face, face)["pictures"]["questioned"]["label"] == label


def test_faces_open_by_their_eyes_where_those_were_measured(case):
    frontal, turned, doubtful = faces = [add_face(case) for _ in range(3)]
    frontal.quality = {"eye_distance_px": 100, "yaw": 0, "is_uncertain": False}
    turned.quality = {"eye_distance_px": 80, "yaw": -36.87, "is_uncertain": False}
    doubtful.quality = {"eye_distance_px": 5, "yaw": 0, "is_uncertain": True}
    sizes = [
        page.for_verification(case.id, each, each)["pictures"]["reference"]["face"]["size"] for each in faces
    ]
    assert sizes == [pytest.approx(sizes[1]), sizes[0], doubtful.size]


def test_the_reference_is_recovered_once_and_then_drawn_in_the_questioned_frame(owner, people, work):
    first, second = (ask(owner, people, "reposed") for _ in range(2))
    assert (first.status_code, first.json()["reposed"], second.json()) == (202, None, first.json())
    work()
    reposed = ask(owner, people, "reposed").json()["reposed"]
    assert [each.face for each in Input.objects.all()] == [people.reference]
    assert reposed["eye_distance_px"] == pytest.approx(14.4, abs=1.5)
    assert sum(reposed["shares"].values()) == pytest.approx(1, abs=0.02)
    marked_picture(reposed["tinted"])

    left, top, side, _ = map(round, reposed["box"].values())
    picture = marked_picture(reposed["picture"])
    factor = len(picture) // side
    drawn = picture[::factor, ::factor]
    assert (drawn.repeat(factor, 0).repeat(factor, 1) == picture)[: len(picture) // 2].all()
    photo = pixels(read_verified(people.questioned.exhibit.original).getvalue())[top:, left:]
    middle = np.s_[side // 4 : -side // 4, side // 3 : -side // 3]
    assert (
        np.corrcoef(drawn[middle].mean(2).ravel(), photo[:side, :side][middle].mean(2).ravel())[0, 1] > 0.85
    )
    assert json.loads(Entry.objects.get(action="examination.reposed").details)["yaw"] == reposed["yaw"]


def test_only_a_current_evenly_lit_recovery_of_the_reference_alone_is_used(owner, case):
    face, other = add_face(case), add_face(case)

    def recovered(*faces, state="done", **settings):
        inputs = [annotated_input(each) for each in faces]
        made = start_recovery(owner.user, case, inputs, Settings(**settings), True, True)
        Job.objects.filter(pk=made.job_id).update(state=state)
        return made

    (
        recovered(face, other),
        recovered(other),
        recovered(face, even_light=False),
        recovered(face, state="failed"),
    )
    assert recovery_of(owner.user, face) is None
    usable, _ = recovered(face), recovered(face, state="queued")
    assert recovery_of(owner.user, face) == usable
    edit(owner, face, hide=[30])
    assert recovery_of(owner.user, face) is None


def test_a_viewer_is_told_who_can_recover_the_reference(signed, colleague):
    Membership.objects.filter(user=colleague.user).update(role="viewer")
    reply = ask(colleague, signed, "reposed")
    assert (reply.status_code, Input.objects.count()) == (403, 0)
    assert "An examiner can recover one" in reply.text


def test_a_face_too_small_to_differ_is_not_explained(owner, people):
    assert "under 16 pixels" in ask(owner, people, "explanation").json()["detail"]


@pytest.mark.parametrize("people", [256], indirect=True)
def test_the_explanation_comes_at_once_and_the_geodesic_after_signing(owner, people):
    found = ask(owner, people, "explanation").json()
    assert (marked_picture(found["grid"]) != marked_picture(found["difference"])).any()
    assert sum(each["difference"] or 0 for each in found["components"]) == pytest.approx(1)
    refused = ask(owner, people, "geodesic")
    assert (refused.status_code, refused.json()) == (403, {"detail": found["why_no_geodesic"]})
    assert "signed" in refused.text

    frames = ask(owner, conclude(owner.user, people), "geodesic").json()["frames"]
    assert (marked_picture(frames[0]) != marked_picture(frames[-1])).any()
    assert (
        Entry.objects.filter(action__in=["examination.explained", "examination.geodesic_viewed"]).count() == 2
    )


def test_a_draft_of_the_same_photos_closes_the_geodesic_of_a_signed_one(owner, case, signed):
    start(owner.user, case, signed.questioned, signed.reference, supersedes=signed, reason="A second look")
    reply = ask(owner, signed, "geodesic")
    assert reply.status_code == 403
    assert "yet to sign Examination 2" in reply.text


def test_a_blind_verifier_gets_the_two_originals_and_no_aid(signed, colleague, assigned):
    text = colleague.get(assigned.get_absolute_url()).text
    start_data = json.loads(re.search(r'id="comparison-start"[^>]*>(.*?)</script>', text)[1])
    assert list(start_data) == ["pictures"]
    assert not re.search("Re-pose|Explain|geodesic", text)
    for picture in start_data["pictures"].values():
        assert colleague.get(picture["tiles"] + "0/0/0/").status_code == 200
    assert colleague.get(f"/api/bench/{signed.id}/reference/0/0/0/").status_code == 404
    assert {ask(colleague, row, aid).status_code for row in (signed, assigned) for aid in AIDS} == {404}


def test_nor_any_aid_through_another_case_with_the_same_photos(signed, colleague, assigned):
    own = create_case(colleague.user, "Own")
    swapped = start(colleague.user, own, copy_of(signed.reference, own), copy_of(signed.questioned, own))
    conclude(colleague.user, swapped)
    assert {ask(colleague, swapped, aid).status_code for aid in AIDS} == {403}


@pytest.mark.parametrize("ending", ["signed", "declined", "withdrawn"])
def test_whoever_was_a_verifier_never_gets_the_geodesic(owner, case, signed, colleague, assigned, ending):
    {
        "signed": lambda: conclude(colleague.user, assigned),
        "declined": lambda: verifying.decline(assigned, "Busy"),
        "withdrawn": lambda: verifying.withdraw(owner.user, assigned, "Busy"),
    }[ending]()
    again = conclude(owner.user, start(owner.user, case, signed.questioned, copy_of(signed.reference, case)))
    for examination in (signed, again):
        reply = ask(colleague, examination, "geodesic")
        assert reply.status_code == 403
        assert "never shown to a verifier" in reply.text
    assert ask(colleague, signed, "reposed").status_code == 202


def test_a_withdrawn_photo_is_still_shown_but_nothing_is_made_from_it(owner, signed):
    evidence.withdraw(owner.user, signed.reference.exhibit, "The wrong file")
    assert owner.get(f"/api/bench/{signed.id}/reference/0/0/0/").status_code == 200
    for aid in AIDS:
        reply = ask(owner, signed, aid)
        assert reply.status_code == 400
        assert "withdrawn" in reply.text
