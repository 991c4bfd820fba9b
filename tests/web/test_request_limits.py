"""The rate of requests, the queue's room, and bodies and addresses that no view should see."""

import base64

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver
from rest_framework.test import APIClient

from frweb.cases.models import Case
from frweb.core import rates
from frweb.evidence.models import Exhibit
from frweb.jobs.models import Job
from tests.web import photos
from tests.web.running import PASSWORD


@pytest.fixture
def clock(settings, monkeypatch):
    """Three requests of each kind a minute, and a time that stands 20 seconds into one."""

    class Clock:
        now = 6020

        def time(self):
            return self.now

    settings.REQUESTS_A_MINUTE = dict.fromkeys(settings.REQUESTS_A_MINUTE, 3)
    monkeypatch.setattr(rates, "time", clock := Clock())
    return clock


def statuses(client, *paths, **options):
    return [client.get(path, **options).status_code for path in paths]


def test_pages_and_the_api_share_a_users_allowance_until_the_minute_ends(clock, owner, log_in):
    assert statuses(owner, "/", "/api/cases/", "/") == [200] * 3
    page, record = owner.get("/"), owner.get("/api/cases/")
    for reply in (page, record):
        assert (reply.status_code, reply["Retry-After"]) == (429, "40")
        assert "The limit is 3 requests that read in a minute. Try again in 40 seconds." in reply.text
    assert "<h1>Too many requests</h1>" in page.text
    assert 'href="">Try again</a>' in page.text
    assert statuses(log_in("colleague"), "/") == [200]
    clock.now += 40
    assert statuses(owner, "/") == [200]


def test_neither_reading_nor_exports_can_hold_up_a_save(clock, owner, case):
    assert statuses(owner, *[f"/api/cases/{case.id}/log/check/"] * 4) == [200, 200, 200, 429]
    assert statuses(owner, *["/api/cases/"] * 4) == [200, 200, 200, 429]
    saves = [owner.patch(f"/api/cases/{case.id}/", {"notes": str(n)}, "json").status_code for n in range(4)]
    assert (saves, Case.objects.get().notes) == ([200, 200, 200, 429], "2")


def test_strangers_count_by_address_and_hold_up_nobody_who_has_a_login(clock, owner):
    stranger = APIClient()
    paths = "/accounts/login/", "/api/cases/", "/nowhere/"
    assert 429 not in statuses(stranger, *paths)
    assert statuses(stranger, *paths, "/") == [429] * 4
    assert statuses(stranger, "/healthz") == [200]
    assert statuses(stranger, paths[0], headers={"X-Forwarded-For": "192.0.2.9"}) == [429]
    assert statuses(stranger, paths[0], REMOTE_ADDR="192.0.2.9") == [200]
    script = {"Authorization": "Basic " + base64.b64encode(f"owner:{PASSWORD}".encode()).decode()}
    assert statuses(stranger, *["/api/cases/"] * 4, headers=script) == [200, 200, 200, 429]
    assert statuses(owner, "/") == [429]


def test_work_goes_on_while_the_cache_is_down(clock, owner, monkeypatch):
    def down(*arguments):
        raise ConnectionError

    monkeypatch.setattr(cache, "add", down)
    assert statuses(owner, *["/api/cases/"] * 4) == [200] * 4


def test_a_user_whose_queue_is_full_can_add_no_job_but_can_save(settings, owner, case, upload):
    settings.MAX_WAITING_JOBS = 2
    Job.objects.create(arguments={}, requester=case.id)  # anyone else's
    replies = [upload(photos.no_face()) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [201, 201, 429]
    assert (replies[2]["Retry-After"], Exhibit.objects.count()) == ("30", 2)
    assert "2 jobs waiting, which is the limit" in replies[2].json()["detail"]
    assert owner.patch(f"/api/cases/{case.id}/", {"notes": "Saved"}, "json").status_code == 200
    Job.objects.filter(pk=Exhibit.objects.first().job_id).update(state="done")
    assert upload(photos.no_face()).status_code == 201


def test_the_settings_name_addresses_that_exist(settings):
    assert set(get_resolver().reverse_dict) >= settings.HEAVY_ADDRESSES | settings.JOB_ADDRESSES


BODIES = {
    "deep": ("[" * 22 + "]" * 22, 400, "limit of 20 levels"),
    "deeper than the stack": ("[" * 1_000_000, 400, "limit of 20 levels"),
    "many values": ('{"tags": [' + "0," * 250_000 + "0]}", 400, "limit of 250,000 values"),
    "long": ('{"notes": "' + "a" * 5_000_000 + '"}', 413, "limit of 5 MB"),
    "NUL": (r'{"seen": {"a": ["\u0000"]}}', 400, "NUL"),
    "surrogate": (r'{"\ud800": 1}', 400, "surrogate"),
    "infinite": ('{"title": 1e999}', 400, "too large"),
    "NaN": ('{"title": NaN}', 400, "NaN"),
    "many digits": ('{"title": ' + "9" * 5000 + "}", 400, "digits"),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_body_that_no_field_could_take_is_refused_with_its_cause(owner, name):
    body, status, cause = BODIES[name]
    reply = owner.post("/api/cases/", body, content_type="application/json")
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_a_form_of_too_many_parts_is_refused_with_the_limit(owner, case):
    files = [SimpleUploadedFile("a.jpg", b"a") for _ in range(101)]
    for form, limit in (({"file": files}, "100 files"), ({"source": ["a"] * 1001}, "1,000 fields")):
        reply = owner.post(f"/api/cases/{case.id}/exhibits/", form)
        assert (reply.status_code, limit in reply.json()["detail"]) == (413, True)


def test_no_view_sees_a_nul_in_its_address(owner, case):
    for path in (f"/api/cases/{case.id}/uploads/?name=a%00", "/tasks/?state=%00&state=a", "/setup/%00/"):
        reply = owner.get(path)
        assert (reply.status_code, "NUL character" in reply.text) == (400, True)


def test_a_page_number_past_any_end_is_no_fault(owner):
    assert statuses(owner, f"/?page={10**30}", f"/api/cases/?page={10**30}") == [200, 404]
