"""A person of a case."""

from frweb.audit import checking
from frweb.audit.models import Entry
from frweb.cases import retention
from frweb.cases.models import Blinding
from frweb.evidence import services as evidence
from frweb.evidence.models import Exhibit, Face
from frweb.examinations.models import Examination
from frweb.jobs.models import Job
from frweb.reports.services import request_report
from frweb.reviews import comments
from recovery_engine.io.correction import Correction
from tests.web.erasing.planting import PLANTED, add_video, ended, made_report, picture, worked_face
from tests.web.erasing.scanning import scan
from tests.web.examining import add_face, conclude, start
from tests.web.reporting.reading import words
from tests.web.team.working import add_photo


def test_all_work_on_the_person_goes_and_the_rest_of_the_case_stays(owner, case, photo, erase_face, work):
    others = conclude(owner.user, start(owner.user, case))
    comments.start_thread(owner.user, others.questioned, "Somebody else")
    made_report(owner.user, case, photo)
    before = scan()
    made = worked_face(owner.user, case, photo)
    own = scan().since(before)

    done = erase_face(made.frame, with_others=True)
    assert {"count": 2, "what": "faces"} in done.json()["goes"]
    work()

    after = scan()
    # The copy of the candidate's photo shows somebody else, for all that the case knows.
    assert set(case.exhibits.all()) == {
        made.copy.exhibit,
        others.questioned.exhibit,
        others.reference.exhibit,
    }
    hashes = {each for each in own.objects.values() if each not in after.objects.values()}
    assert (after.holding(PLANTED, *hashes), after.strays) == (set(), set())
    assert before.changed_in(after) == {"audit.chain", "cases.case"}
    assert not Blinding.objects.exists()
    assert checking.check(case.id).intact
    entry = Entry.objects.filter(case_id=case.id).first()
    assert "1 signed examination, 1 second opinion, 1 report" in entry.text
    refusal = owner.post(
        f"/api/cases/{case.id}/log/{entry.number}/erase/", {"reason": "Hide it"}, format="json"
    )
    assert "cannot itself be erased" in refusal.text
    for tab in ("", "timeline/", "log/", "tasks/", "searches/", "examinations/", "reports/", "settings/"):
        assert owner.get(f"/cases/{case.id}/{tab}").status_code == 200


def test_a_later_report_says_what_was_erased_and_no_number_is_used_twice(
    owner, case, photo, erase_face, work
):
    examination = conclude(owner.user, start(owner.user, case))
    made_report(owner.user, case, photo)
    erase_face(examination.questioned)
    erase_face(examination.reference)
    report = request_report(owner.user, case, "A unit", "Who?", with_bundle=False)
    work()
    printed = words(owner, owner.get(f"/api/reports/{report.id}/").json()["pdf"])
    assert "Not covered, because owner erased it" in printed
    assert "1 signed examination, 1 report" in printed
    assert (report.number, start(owner.user, case).number) == (2, 2)


def test_a_photo_with_other_people_stays_unless_the_owner_says_so(owner, case, erase_face):
    first, second, third = add_photo(case, "crowd.png", n_faces=3)
    comments.start_thread(owner.user, first, PLANTED)
    comments.start_thread(owner.user, third, "A bystander")
    assert "1 file that shows them and may show others" in erase_face(first).json()["stays"][0]
    assert (set(Face.objects.all()), third.comments.count()) == ({second, third}, 1)
    assert scan().holding(PLANTED) == set()
    assert {"count": 2, "what": "faces"} in erase_face(second, with_others=True).json()["goes"]
    assert not Exhibit.objects.exists()


def test_a_video_stays_by_default_but_copies_and_corrected_versions_go(owner, case, photo, erase_face):
    made = worked_face(owner.user, case, photo)
    erase_face(made.face)
    assert {each.name for each in case.exhibits.all()} == {f"{PLANTED}.mp4", made.copy.exhibit.name}

    content = picture()
    (face,), _ = add_photo(case, "a.png", content=content), add_photo(case, "again.png", content=content)
    evidence.correct(owner.user, face.exhibit, Correction(turn=90))
    erase_face(face)
    assert case.exhibits.count() == 2
    assert not Job.objects.filter(kind="find_faces", state="queued").exists()


def test_a_report_goes_with_its_video_though_no_frame_had_been_taken(owner, case, photo, erase_face):
    video = add_video(owner.user, case, "yard")
    made_report(owner.user, case, photo)
    erase_face(add_face(case, video_id=video.id, frame_index=0), with_others=True)
    assert not case.reports.exists()


def test_a_superseded_opinion_does_not_come_to_stand_again(owner, case, erase_face):
    first = conclude(owner.user, start(owner.user, case))
    second = conclude(owner.user, start(owner.user, case, supersedes=first, reason="Better photos"))
    draft = start(owner.user, case, supersedes=second, reason="Yet better")
    erase_face(draft.questioned)
    assert set(Examination.objects.all()) == {first, second}
    erase_face(second.questioned)
    assert not Examination.objects.exists()


def test_a_report_that_is_under_way_is_stopped(owner, case, erase_face):
    face = add_face(case)
    report = ended(request_report(owner.user, case, "A unit", "Who?"), "running")
    erase_face(face)
    assert Job.objects.get(pk=report.job_id).error == "Cancelled by an erasure."


def test_a_hold_blocks_every_erasure_in_the_case(owner, case, erase_face, erase_case):
    face = add_face(case)
    retention.place_hold(owner.user, case, "An appeal")
    before = scan()
    text = owner.post(f"/api/cases/{case.id}/log/1/erase/", {"reason": "A name"}, format="json")
    assert [each.status_code for each in (erase_face(face), erase_case(case), text)] == [409] * 3
    assert before.changed_in(scan()) <= {"cases.visit"}
    assert "legal hold" in owner.get(f"/api/faces/{face.id}/erasure/").json()["obstacle"]


def test_the_pages_say_which_work_will_go_and_that_reports_went(owner, case, photo, erase_face):
    start(owner.user, case)
    face = conclude(owner.user, start(owner.user, case)).questioned
    assert "No report yet" in owner.get(f"/cases/{case.id}/reports/").text
    for _ in range(3):
        made_report(owner.user, case, photo)
    page = owner.get(f"/faces/{face.id}/erase/").text
    assert "<p>Examination 2 will be erased" in page
    assert "<p>Reports 1, 2 and 3 will be erased" in page
    erase_face(face)
    entry = Entry.objects.filter(case_id=case.id).first()
    assert entry.text.endswith("1 signed examination, 3 reports, with their bundles and annexes")
    assert "reports were erased" in owner.get(f"/cases/{case.id}/reports/").text
