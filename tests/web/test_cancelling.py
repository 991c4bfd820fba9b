"""Cancelling work through the API, and the buttons for it."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from frweb.annotations.selectors import head_of
from frweb.audit.models import Entry
from frweb.cases.models import Membership
from frweb.evidence.models import Exhibit, Track
from frweb.galleries.models import Gallery
from frweb.jobs.models import Job
from frweb.recoveries.models import Input
from frweb.recoveries.services import start_recovery
from frweb.reports.services import request_report
from frweb.reviews import importing
from frweb.searches import calibrations
from frweb.searches.services import start_comparison, start_search
from recovery_engine.settings import Settings
from tests.web import photos
from tests.web.galleries import enrol, make_gallery
from tests.web.team.test_exchange import coco
from tests.web.team.working import add_photo, edit


@pytest.fixture
def face(case):
    return add_photo(case)[0]


def enrolled(user):
    return enrol(make_gallery(user), "Someone", photos.no_face())


def start_import(user, face, *names):
    content = SimpleUploadedFile("c.json", coco(*((name, None, 1) for name in names)))
    return importing.start_import(user, face.exhibit.case, "c.json", content)


def recovery(user, face):
    return start_recovery(user, face.exhibit.case, [Input(face=face)], Settings()).get_absolute_url()


def search(user, face):
    return start_search(user, face, enrolled(user).gallery, "A warrant").get_absolute_url()


def comparison(user, face):
    return start_comparison(user, face, enrolled(user), "A warrant").get_absolute_url()


def report(user, face):
    return request_report(user, face.exhibit.case, "A unit", "Who?").get_absolute_url()


def annotations(user, face):
    return f"/imports/{start_import(user, face, 'a.png').id}/"


def add_video(face, state, **fields):
    alike = {
        name: getattr(face.exhibit, name) for name in ("case", "original", "uploaded_by", "width", "height")
    }
    job = Job.objects.create(arguments={}, state=state)
    return Exhibit.objects.create(name="door.mp4", kind="video", job=job, **alike, **fields)


def video(user, face):
    return add_video(face, "queued").get_absolute_url()


def track(user, face):
    indexed = add_video(face, "done", frame_count=9, index=face.crop)
    Track.objects.create(video=indexed, number=1, frame=0, x=1, y=1, job=Job.objects.create(arguments={}))
    return indexed.get_absolute_url()


def calibration(user, face):
    user.is_superuser = True
    user.save()
    make_gallery(user)
    Gallery.objects.update(n_photos=500)
    calibrations.start(user, Gallery.objects.get(), "Custody photos")
    return "/calibration/"


def cancel_buttons(page):
    return re.findall(r'data-id="(/api/[^"]+/cancel/)"', page.text)


@pytest.mark.parametrize(
    "start", [recovery, search, comparison, report, annotations, video, track, calibration]
)
def test_whoever_waits_can_cancel_and_then_try_again(owner, log_in, case, face, start):
    page, viewer = start(owner.user, face), log_in("viewer")
    Membership.objects.create(case=case, user=viewer.user, role="viewer")
    assert cancel_buttons(viewer.get(page)) == []
    (address,) = cancel_buttons(owner.get(page))

    job = owner.post(address).json()["job"]
    assert (job["state"], job["error"]) == ("failed", "Cancelled by owner.")
    assert Entry.objects.get(action__endswith="cancelled").actor_name == "owner"
    assert "already ended" in owner.post(address).json()["detail"]
    shown = owner.get(page)
    assert ("Cancelled by owner." in shown.text, "Try again" in shown.text) == (True, True)

    assert owner.post(address.replace("cancel", "retry")).json()["job"]["state"] == "queued"
    assert cancel_buttons(owner.get(page)) == [address]


def test_an_import_goes_on_after_the_faces_that_it_saved(owner, case, face, work, monkeypatch):
    second, real_apply = add_photo(case, "b.png")[0], importing._apply
    address = f"/api/imports/{start_import(owner.user, face, 'a.png', 'b.png').id}/"

    def apply_and_be_cancelled(*arguments):
        owner.post(f"{address}cancel/")
        return real_apply(*arguments)

    with monkeypatch.context() as first_try:
        first_try.setattr(importing, "_apply", apply_and_be_cancelled)
        work()
    assert [head_of(each, None).number for each in (face, second)] == [2, 1]
    corrected = edit(owner, face, {8: (3, 3)})
    owner.post(f"{address}retry/")
    work()
    assert (head_of(face, None), head_of(second, None).number) == (corrected, 2)
    assert [each["outcome"] for each in owner.get(address).json()["report"]["faces"]] == ["changed"] * 2
