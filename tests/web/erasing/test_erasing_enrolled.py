"""A person of a gallery."""

from types import SimpleNamespace

import pytest

from frweb.audit import checking
from frweb.cases import retention
from frweb.evidence import services as evidence
from frweb.examinations.models import Naming
from frweb.galleries import access_log, contents, matrix
from frweb.galleries.models import Access, Enrolment, Item
from frweb.operations.erasure import leftovers
from frweb.reports.models import Annex
from frweb.reports.services import request_report
from frweb.reviews import comments
from frweb.searches import services as searches
from tests.web.erasing.planting import PLANTED, ended, enrolled, made_report, unique
from tests.web.erasing.scanning import scan
from tests.web.examining import add_face, conclude, start
from tests.web.reporting.reading import words
from tests.web.searches import StandIn, make_search
from tests.web.team.working import news


@pytest.fixture
def manager(gallery, log_in):
    """No member of the case."""
    client = log_in("manager")
    Access.objects.create(gallery=gallery, user=client.user, role="manager")
    return client


@pytest.fixture
def lead(owner, case, gallery, photo):
    """The person to erase, whose photo a search put forward, and an examiner copied into the case."""
    own, face = enrolled(gallery, PLANTED), add_face(case, status="questioned")
    candidate = make_search(owner.user, face, [own, photo], n_leads=2).candidates.get(rank=1)
    copy = searches.take_reference(owner.user, candidate)
    ended(copy.exhibit)
    made_report(owner.user, case, own)
    return SimpleNamespace(photo=own, person=own.person, face=face, copy=copy, candidate=candidate)


@pytest.fixture
def erase(manager, post, work):
    def erase(person):
        address = f"/api/gallery-people/{person.id}/erasure/"
        listed = manager.get(address).json()
        done = post(manager, address, reason="request", number=person.number)
        assert (done.status_code, done.json()) == (202, listed)
        work()
        return " ".join(listed["stays"])

    return erase


def test_a_person_who_was_never_a_candidate_leaves_only_ids_in_the_log(owner, gallery, photo, erase):
    before = scan()
    own = enrolled(gallery, PLANTED)
    access_log.record_download(owner.user, own, is_original=True)
    batch = Enrolment.objects.latest("created_at")
    Item.objects.create(
        enrolment=batch, path="b.jpg", reference=f"{PLANTED}-1", outcome="held", file=unique()
    )
    namesake = Item.objects.create(enrolment=batch, path="c.jpg", name=PLANTED, outcome="held", file=unique())
    assert len(matrix.snapshot(gallery.id, StandIn()).template_ids) == 2
    assert "1 file of an enrolment, with the same name" in erase(own.person)

    assert list(batch.items.all()) == [namesake]
    Item.objects.filter(pk=namesake.pk).update(name="")
    after = scan()
    assert (after.holding(PLANTED, own.sha256), after.strays) == (set(), set())
    assert after.holding(str(own.id), str(own.person_id)) == {"audit.entry.subject_id"}
    assert before.changed_in(after) == {"galleries.gallery"}
    assert matrix._matrices[gallery.id].people.tolist() == [photo.person.number]
    assert checking.check(gallery.id).intact


def test_a_copy_that_nothing_rests_on_goes_with_its_annex(owner, case, lead, erase):
    comments.start_thread(owner.user, lead.copy, f"Is this {PLANTED}?")
    assert "keeps its copy" not in erase(lead.person)
    after = scan()
    assert (after.holding(PLANTED), after.strays) == (set(), set())
    assert lead.photo.sha256 not in after.objects.values()
    assert after.holding(lead.photo.sha256) == {"searches.candidate.photo_sha256"}
    assert (list(case.exhibits.all()), case.reports.count(), Annex.objects.count()) == (
        [lead.face.exhibit],
        1,
        0,
    )
    assert news(owner) == [
        "manager erased person 2 of the gallery Known persons, and this case's copy of their photo"
    ]
    assert checking.check(case.id).intact
    assert owner.get(lead.candidate.search.get_absolute_url()).status_code == 200


def test_a_withdrawn_copy_goes_too_unless_a_report_prints_it(owner, case, lead, erase, manager):
    evidence.withdraw(owner.user, lead.copy.exhibit, "Taken too early")
    ended(searches.take_reference(owner.user, lead.candidate).exhibit)
    assert "a report prints it" in manager.get(f"/api/gallery-people/{lead.person.id}/erasure/").text
    case.reports.update(made_at=case.created_at)
    erase(lead.person)
    assert list(case.exhibits.all()) == [lead.face.exhibit]


def test_a_signed_opinion_stays_intact_until_an_owner_erases_it(owner, case, lead, erase, erase_face, work):
    examination = conclude(owner.user, start(owner.user, case, lead.face, lead.copy))
    told = erase(lead.person)
    assert "A case that you cannot open keeps its copy, as an examination cites it" in told
    assert (case.title in told, case.reference in told) == (False, False)
    examination.refresh_from_db()
    assert (examination.is_intact, Naming.objects.count()) == (True, 0)
    assert "until an owner erases it" in news(owner)[0]

    assert f"/faces/{lead.copy.id}/erase/" in owner.get(f"/cases/{case.id}/settings/").text
    erase_face(lead.copy)
    work()
    after = scan()
    assert (after.holding(PLANTED), lead.photo.sha256 in after.objects.values()) == (set(), False)
    assert (case.examinations.count(), case.reports.count(), case.searches.count()) == (0, 0, 1)


def test_a_hold_that_comes_while_a_gallery_is_being_deleted_keeps_the_name(owner, case, lead, work):
    conclude(owner.user, start(owner.user, case, lead.face, lead.copy))
    retention.place_hold(owner.user, case, "An appeal")
    with contents.changing(lead.person.gallery_id) as gallery:
        contents.remove_people(gallery, [lead.person])
    leftovers.drop_from(case)
    assert (Naming.objects.get().name, case.exhibits.count()) == (PLANTED, 2)
    assert owner.get(f"/api/annexes/{Annex.objects.get().id}/pdf/").status_code == 200
    report = request_report(owner.user, case, "A unit", "Who?", with_bundle=False)
    work()
    printed = words(owner, owner.get(f"/api/reports/{report.id}/").json()["pdf"])
    assert (PLANTED in printed, "A legal hold kept this name" in printed) == (True, True)

    retention.lift_hold(owner.user, case, "It has ended")
    leftovers.sweep()
    assert (Naming.objects.count(), Annex.objects.filter(report__number=1).count()) == (0, 0)


def test_a_plain_removal_leaves_no_annex(owner, case, lead, manager):
    conclude(owner.user, start(owner.user, case, lead.face, lead.copy))
    assert manager.delete(f"/api/gallery-people/{lead.person.id}/").status_code == 204
    leftovers.sweep()
    assert (Naming.objects.count(), Annex.objects.count(), case.exhibits.count()) == (0, 0, 2)


def test_the_eraser_is_told_of_unread_enrolments_and_must_type_the_number(gallery, photo, manager):
    Enrolment.objects.create(gallery=gallery, created_by=manager.user)
    address = f"/api/gallery-people/{photo.person_id}/erasure/"
    assert "enrolled again" in manager.get(address).text
    assert "Nothing was erased" in manager.post(address, {"reason": "order", "number": 2}, format="json").text


def test_a_hold_keeps_its_cases_lead_in_the_gallery(owner, case, gallery, photo, manager, post):
    lead, bystander = enrolled(gallery, PLANTED), enrolled(gallery, "Never Shown")
    make_search(owner.user, add_face(case, status="questioned"), [lead, bystander])
    retention.place_hold(owner.user, case, "Appeal")
    address = f"/api/gallery-people/{lead.person_id}/"
    assert "legal hold" in manager.get(f"{address}erasure/").json()["obstacle"]
    refused = [
        post(manager, f"{address}erasure/", reason="request", number=lead.person.number),
        manager.delete(address),
        manager.delete(f"/api/galleries/{gallery.id}/"),
    ]
    assert [(each.status_code, "Harbour" in each.text) for each in refused] == [(409, False)] * 3
    assert manager.delete(f"/api/gallery-people/{bystander.person_id}/").status_code == 204
    retention.lift_hold(owner.user, case, "Over")
    assert manager.delete(address).status_code == 204
