import io
import json
import logging
import uuid
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from rest_framework.test import APIClient

from frweb.accounts import tokens
from frweb.core import logs
from frweb.jobs.celery import QUEUES
from frweb.jobs.models import Job, WorkerProcess
from tests.web.evidence import logged, refusal

PLANTED = "Zephyrine"


@pytest.fixture
def admin(log_in):
    return log_in("ada", is_superuser=True)


def make_worker(silent_for=0, queues=QUEUES):
    seen_at = timezone.now() - timedelta(seconds=silent_for)
    return WorkerProcess.objects.create(host="rack", pid=7, device="CPU", queues=queues, seen_at=seen_at)


def make_job(kind="recover", waited=0, **fields):
    job = Job.objects.create(kind=kind, queue="gpu", arguments={"name": PLANTED}, **fields)
    Job.objects.filter(pk=job.pk).update(created_at=timezone.now() - timedelta(seconds=waited))
    return job


def figures(client):
    families = text_string_to_metric_families(client.get("/api/metrics/").text)
    return {(each.name, *each.labels.values()): each.value for one in families for each in one.samples}


def problems(client):
    reply = client.get("/api/health/")
    found = {check["name"]: check["problem"] for check in reply.json()["checks"] if check["problem"]}
    assert (reply.status_code, reply.json()["status"]) == ((503, "failing") if found else (200, "ok"))
    return found


def test_health_names_what_is_wrong(admin, settings, tmp_path, caplog):
    make_worker(silent_for=600)
    assert problems(admin) == {"workers": "None is running."}
    make_worker(queues=["gpu", "search"])
    assert problems(admin) == {"workers": "None takes the queue celery."}
    make_worker()
    assert problems(admin) == {}
    settings.MEDIA_ROOT = tmp_path / "a file"
    settings.MEDIA_ROOT.touch()
    assert list(problems(admin)) == ["storage"]
    assert not [each for each in caplog.records if each.levelno >= logging.ERROR]


def test_metrics_count_the_queues_workers_and_requests(admin):
    make_worker(silent_for=600)
    make_job(state="running", worker=make_worker().id, waited=9000)
    make_job(waited=3600), make_job(), make_job(state="failed", error="Cancelled by ben.")
    make_job(state="done", waited=2 * 86400)
    before = figures(admin)
    for _ in range(3):
        admin.get(f"/api/cases/{uuid.uuid4()}/")
    after = figures(admin)
    assert [after["frweb_workers", state] for state in ("idle", "busy", "silent")] == [0, 1, 1]
    assert [after["frweb_queue_depth", queue] for queue in QUEUES] == [0, 2, 0]
    assert 3600 <= after["frweb_queue_age_seconds", "gpu"] < 9000
    assert [after["frweb_jobs", state] for state in ("queued", "running", "done", "failed")] == [2, 1, 1, 1]
    assert [after["frweb_recent_jobs", "recover", end] for end in ("done", "failed", "cancelled")] == [
        0,
        0,
        1,
    ]
    new = {key: value - before.get(key, 0) for key, value in after.items() if "api-case" in key}
    assert new["frweb_requests_total", "GET", "api-case", "404"] == 3
    assert new["frweb_request_seconds_bucket", "+Inf", "api-case"] == 3


def test_the_metrics_token_reads_figures_and_nothing_else(admin):
    secret = tokens.create(admin.user, "Prometheus", ["metrics"], 30)[1]
    scraper = APIClient(headers={"Authorization": f"Bearer {secret}", "Accept": "text/plain;version=0.0.4"})
    assert ("frweb_jobs", "queued") in figures(scraper)
    any_reply = {"headers": {"Accept": "*/*"}}
    assert scraper.get("/api/cases/", **any_reply).status_code == 403
    assert scraper.post(f"/api/site-jobs/{make_job().id}/cancel/", **any_reply).status_code == 403


def test_the_page_shows_no_case_content_and_its_queries_do_not_grow(admin, owner):
    counts = []
    for _ in range(3):
        make_job(state="running", worker=make_worker().id, requester=owner.user.id, started_at=timezone.now())
        make_job(state="failed", error=f"{PLANTED}.jpg is damaged.")
        with CaptureQueriesContext(connection) as queries:
            page = admin.get("/workers/").text
        counts.append(len(queries))
    assert counts[1] == counts[2]
    assert (page.count("rack:7"), page.count(">owner<"), PLANTED in page) == (3, 3, False)


def test_an_administrator_cancels_a_job_once_but_never_a_deletion(admin):
    job, deletion = make_job(), make_job("purge_gallery")
    assert admin.post(f"/api/site-jobs/{job.id}/cancel/").status_code == 204
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", "Cancelled by the administrator ada.")
    assert "already ended" in refusal(admin.post(f"/api/site-jobs/{job.id}/cancel/"))
    assert "half done" in refusal(admin.post(f"/api/site-jobs/{deletion.id}/cancel/"))
    assert logged("job.cancelled") == ["Cancelled a job: Recover a face"]


@pytest.fixture(params=[logs.JsonLines, logs.TextLines])
def lines(request, caplog):
    caplog.set_level(logging.INFO, "frweb")
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(request.param())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


def test_a_fault_is_logged_by_place_and_request_without_its_words(lines, owner, monkeypatch):
    def fail(*arguments, **named):
        try:
            open(f"/absent/{PLANTED}.jpg")  # noqa: PTH123, SIM115
        except OSError as error:
            raise KeyError(PLANTED) from error

    monkeypatch.setattr("frweb.workspace.views.render", fail)
    owner.raise_request_exception = False
    reply = owner.get(f"/?q={PLANTED}", REMOTE_ADDR="192.0.2.9")
    owner.generic(PLANTED, f"/{PLANTED}", HTTP_HOST=PLANTED)
    text = lines.getvalue()
    assert text.count(reply.headers["X-Request-ID"]) == 2
    assert all(each in text for each in ("KeyError", "FileNotFoundError (errno 2)", "in fail", "500"))
    assert not any(each in text.lower() for each in (PLANTED.lower(), "192.0.2.9", "owner"))
    if text.startswith("{"):
        assert [json.loads(line).get("route") for line in text.splitlines()][:2] == [None, "home"]


def test_an_outage_is_logged_as_one_line(lines, owner):
    def fail(*query):
        raise OperationalError(PLANTED)

    owner.raise_request_exception = False
    with connection.execute_wrapper(fail):
        assert owner.get("/").status_code == 503
    (line,) = (each for each in lines.getvalue().splitlines() if "Answered" not in each)
    assert "because the database does not answer (django.db.utils.OperationalError)" in line


def test_a_line_keeps_numbers_and_ids_and_withholds_text(lines):
    job = uuid.uuid4()
    logging.getLogger("frweb.jobs").warning("%d of %s, %s: %s", 2, str(job), PLANTED, ValueError(PLANTED))
    logging.getLogger("waitress").error(f"Exception while serving /{PLANTED}")
    assert f"2 of {job}, …: ValueError" in lines.getvalue()
    assert ("waitress" in lines.getvalue(), PLANTED in lines.getvalue()) == (True, False)
