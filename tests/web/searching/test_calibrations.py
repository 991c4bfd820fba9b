import numpy as np
import pytest
from scipy.stats import norm

from tests.web.evidence import refusal
from tests.web.galleries import enrol, make_gallery
from tests.web.searches import SCARF
from tests.web.team.working import post


@pytest.fixture
def admin(log_in):
    return log_in("admin", is_superuser=True)


def measure(admin, gallery):
    return post(admin, "/api/calibrations/", gallery=gallery.id, description="Custody photos of Leith")


def choose(admin, calibration):
    return admin.put("/api/calibrations/in-use/", {"calibration": calibration}, format="json")


def test_a_site_measures_its_own_rates_and_old_searches_keep_theirs(
    admin, owner, matcher, gallery, face_of, ask, work
):
    labelled = make_gallery(admin.user)
    people = [enrol(labelled, "", matcher.picture(n), matcher.vector(n)).person for n in range(142)]
    for n in range(3):
        enrol(labelled, "", matcher.picture(n), matcher.vector(n), person=people[n])
    enrol(labelled, "", matcher.picture(0, SCARF), matcher.vector(0), person=people[0])
    enrol(labelled, "", matcher.picture(0, None), matcher.vector(0), person=people[0])
    started = measure(admin, labelled).json()["id"]
    assert "measured nothing" in refusal(choose(admin, started))
    work()

    made = admin.get(f"/api/calibrations/{started}/").json()
    assert (made["in_use"], made["sample"]["n_people"], made["sample"]["n_unusable"]) == (False, 142, 1)
    assert (list(made["curves"]), made["sample"]["conditions"]["lower face hidden"]) == (["clear"], 1)
    curve = made["curves"]["clear"]
    assert (curve["n_probes"], curve["n_comparisons"]) == (145, 145 * 144 // 2 - 3 + 143)
    assert np.interp(2, curve["scores"], curve["rates"]) == pytest.approx(norm.sf(2), rel=0.2)
    page = admin.get("/calibration/").text
    assert "145 faces<br>10,580 comparisons" in page
    assert "lower face hidden (1)" in page

    clear, scarf = face_of(3), face_of(3, quality=SCARF)
    before = ask("searches", clear, gallery=gallery.id)
    assert choose(admin, started).status_code == 204
    during = ask("searches", clear, gallery=gallery.id)
    assert "Custody photos of Leith" in during["rates_source"]
    assert during["candidates"][0]["false_match_rate"] >= before["candidates"][0]["false_match_rate"]
    assert during["recipe"]["calibration"]["id"] == started
    assert ask("searches", scarf, gallery=gallery.id)["outcome"] == "unsuitable"

    matcher.score_key = "another"
    failed = ask("searches", clear, gallery=gallery.id)
    assert "measured for another matcher" in failed["job"]["error"]
    assert "another matcher" in refusal(choose(admin, started))
    assert choose(admin, None).status_code == 204
    post(owner, f"/api/searches/{failed['id']}/retry/")
    work()
    assert owner.get(f"/api/searches/{failed['id']}/").json()["rates_source"] == before["rates_source"]
    assert [owner.get(f"/api/searches/{each['id']}/").json() for each in (before, during)] == [before, during]


def test_too_few_photos_are_refused_with_the_counts(admin, matcher, gallery, work):
    assert "hold nothing" in refusal(measure(admin, gallery))
    small = make_gallery(admin.user)
    enrol(small, "", matcher.picture(1, SCARF), matcher.vector(1))
    assert "from 142 to 5,000 photos" in refusal(measure(admin, small))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("frweb.searches.calibrations.FEWEST_PHOTOS", 1)
        started = measure(admin, small).json()["id"]
        work()
    assert "lower face hidden: 1" in admin.get(f"/api/calibrations/{started}/").json()["job"]["error"]
    assert "None has that" in admin.get("/calibration/").text
