from dataclasses import replace

import pytest
from scipy.stats import norm

from frweb.audit.models import Entry
from frweb.cases.services import create_case
from frweb.evidence.services import withdraw
from frweb.examinations import exposure
from recovery_engine.errors import InputError
from tests.web.evidence import refusal
from tests.web.examining import start
from tests.web.searches import CLEAR, SCARF
from tests.web.team.working import post


def test_a_score_comes_with_the_share_of_strangers_who_reach_it(owner, face_of, ask):
    found = ask("comparisons", face_of(1, likeness=0.25), other_face=face_of(1).id)
    assert (found["score"], found["is_measured"]) == (pytest.approx(2), True)
    assert found["false_match_rate"] == pytest.approx(norm.sf(2), rel=0.05)
    page = owner.get(found["page"]).text
    assert "Investigative lead only" in page
    assert found["rate_in_words"] in page
    assert Entry.objects.get(action="comparison.finished").facts["score"] == found["score"]


def test_the_poorer_face_is_the_probe_and_the_better_must_be_fit_for_a_reference(
    owner, face_of, ask, matcher
):
    clear, scarf = face_of(1), face_of(1, quality=SCARF)
    for face, other in ((clear, scarf), (scarf, clear)):
        assert "(lower face hidden)" in ask("comparisons", face, other_face=other.id)["rates_source"]
    both = ask("comparisons", scarf, other_face=face_of(1, quality=SCARF).id)
    assert (both["score"], both["false_match_rate"]) == (pytest.approx(8), pytest.approx(1e-4))

    def too_poor(view):
        raise InputError("It is too poor.")

    matcher.template = too_poor
    both = ask("comparisons", scarf, other_face=face_of(1, quality=SCARF).id)
    assert (both["answer"], both["score"], "too poor" in both["cause"]) == ("Unsuitable", None, True)


def test_a_matcher_without_rates_compares_and_gives_no_candidate(owner, gallery, face_of, ask, matcher):
    matcher.calibration.curves.clear()
    found = ask("comparisons", face := face_of(1), other_face=face_of(1).id)
    assert (found["score"], found["false_match_rate"], found["rates_source"]) == (pytest.approx(8), None, "")
    assert "gives scores only" in owner.get(found["page"]).text
    found = ask("searches", face, gallery=gallery.id)
    assert (found["outcome"], "gives scores only" in found["cause"]) == ("unsuitable", True)


@pytest.mark.parametrize("quality", [None, replace(CLEAR, eye_px=4), replace(CLEAR, is_turned=True)])
def test_no_usable_face_on_either_side_no_score(owner, face_of, ask, quality):
    good, bad = face_of(1), face_of(1, quality=quality)
    for face, other in ((good, bad), (bad, good)):
        found = ask("comparisons", face, other_face=other.id)
        assert (found["answer"], found["score"]) == ("Unsuitable", None)
        assert found["cause"] in owner.get(found["page"]).text


def test_neither_case_is_told_of_the_other(owner, colleague, case, face_of, ask, work):
    secret = create_case(owner.user, "Lighthouse")
    own, other = face_of(1, name="quay.png"), face_of(1, case=secret, name="informant.png")
    found = ask("comparisons", own, other_face=other.id)
    assert found["other"]["input"]["sha256"] == other.exhibit.original.sha256
    assert "Lighthouse" in owner.get(found["page"]).text
    body = {"face": own.id, "other_face": other.id, "basis": "Again"}
    failing = post(owner, f"/api/cases/{case.id}/comparisons/", **body).json()
    withdraw(owner.user, other.exhibit, "The informant is Smith")
    work()
    assert "withdrawn" in colleague.get(f"/api/comparisons/{failing['id']}/").json()["job"]["error"]
    assert post(colleague, f"/api/comparisons/{failing['id']}/retry/").status_code == 403
    assert "hold nothing" in refusal(post(colleague, f"/api/cases/{case.id}/comparisons/", **body))

    pages = [found["page"], failing["page"], f"/cases/{case.id}/comparisons/", f"/cases/{case.id}/log/"]
    pages += [f"/api{page}" for page in pages] + [f"/faces/{own.id}/compare/?among={secret.id}"]
    secrets = ("Lighthouse", "informant", other.id, other.exhibit_id, other.exhibit.original.sha256)
    for reply in map(colleague.get, pages):
        assert (reply.status_code, [each for each in secrets if str(each) in reply.text]) == (200, [])
    its_log = owner.get(f"/api/cases/{secret.id}/log/").text
    assert "with a face in another case" in its_log
    assert [each for each in ("Harbour", "quay", "Warrant", str(case.id)) if each in its_log] == []


def test_a_gallerys_photo_needs_access_to_it(owner, colleague, case, gallery, face_of, ask):
    face, photo = face_of(2), gallery.photos.get(person__number=2)
    picker = f"/faces/{face.id}/compare/?among={gallery.id}&q=name+2"
    assert [str(photo.id) in client.get(picker).text for client in (owner, colleague)] == [True, False]
    found = ask("comparisons", face, other_photo=photo.id)
    assert (found["other"]["enrolled"]["name"], found["score"]) == ("Name 2", pytest.approx(8))
    assert colleague.get(f"/api{found['page']}").json()["other"] == dict.fromkeys(
        ("face", "enrolled", "input")
    )
    assert ["Name 2" in client.get(found["page"]).text for client in (owner, colleague)] == [True, False]
    assert Entry.objects.get(action="gallery.compared").case_id == gallery.id

    address, body = f"/api/cases/{case.id}/comparisons/", {"face": face.id, "basis": "A warrant"}
    assert "hold nothing" in refusal(post(colleague, address, **body, other_photo=photo.id))
    assert "either" in refusal(post(owner, address, **body))
    assert "two different faces" in refusal(post(owner, address, **body, other_face=face.id))


def test_a_gallerys_photo_is_copied_once_to_be_examined(
    owner, colleague, case, gallery, face_of, ask, log_in
):
    face, photo = face_of(2), gallery.photos.get(person__number=2)
    found = ask("comparisons", face, other_photo=photo.id)
    assert ["examine-compared" in each.get(found["page"]).text for each in (owner, colleague)] == [
        True,
        False,
    ]
    address = f"/api/comparisons/{found['id']}/reference/"
    assert post(colleague, address).status_code == 403
    taken = post(owner, address).json()
    copy = case.exhibits.get(pk=taken["exhibit"])
    assert (copy.status, copy.original.sha256, "Name" in copy.name) == ("known", photo.sha256, False)
    paired = ask("comparisons", face, other_face=taken["face"])
    assert "not with a gallery" in refusal(post(owner, f"/api/comparisons/{paired['id']}/reference/"))
    examination = start(owner.user, case, face, copy.faces.get())

    vera = log_in("vera")
    gallery.accesses.create(user=vera.user, role="searcher")
    vera.get(photo.person.get_absolute_url())
    owner.delete(f"/api/gallery-people/{photo.person_id}/")
    assert "no longer in the gallery" in refusal(post(owner, address))
    assert exposure.before_assignment(vera.user, examination, owner.user) == [exposure.SEEN_ELSEWHERE]


def test_a_candidate_examined_from_a_comparison_is_still_on_record_as_one(owner, case, gallery, face_of, ask):
    (candidate,) = ask("searches", face := face_of(2), gallery=gallery.id)["candidates"]
    found = ask("comparisons", face, other_photo=candidate["enrolled"]["photo"])
    taken = post(owner, f"/api/comparisons/{found['id']}/reference/").json()
    begun = post(owner, f"/api/cases/{case.id}/examinations/", questioned=face.id, reference=taken["face"])
    assert begun.json()["candidate"] == candidate["id"]
    assert post(owner, f"/api/candidates/{candidate['id']}/reference/").json() == taken
