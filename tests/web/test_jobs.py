"""The rules for job rows. tests/site/test_drills.py holds real processes to them."""

import errno
import sqlite3
import uuid
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from frweb.accounts.models import User
from frweb.core.errors import NO_ROOM, StorageError
from frweb.files import services as files
from frweb.jobs import broker, process, selectors, services, tasks
from frweb.jobs.celery import GPU_QUEUE
from frweb.jobs.handlers import HANDLERS, station
from frweb.jobs.models import Job, WorkerProcess
from frweb.jobs.tasks import run_job

pytestmark = pytest.mark.django_db
WORKER = uuid.uuid4()


def write_a_row():
    User.objects.create(username="result")


def fall_silent(rows=Job):
    rows.objects.update(seen_at=timezone.now() - timedelta(minutes=5))


def claimed(**options):
    return services.claim(services.enqueue("test", **options).id, WORKER)


@pytest.fixture
def run(monkeypatch, settings):
    settings.JOB_HEARTBEAT_SECONDS = 0

    def run(handler):
        monkeypatch.setitem(HANDLERS, "test", handler)
        job = services.enqueue("test")
        run_job(str(job.id))
        return Job.objects.first()

    return run


def test_a_job_is_claimed_once():
    job = claimed()
    assert (job.attempt, job.worker) == (1, WORKER)
    assert job.started_at >= job.created_at
    assert services.claim(job.id, WORKER) is None


def test_a_beating_job_is_left_alone():
    job = claimed()
    fall_silent()
    services.beat(job)
    services.sweep()
    assert Job.objects.get().state == "running"


def test_only_the_current_attempt_commits():
    first = claimed()
    fall_silent()
    services.sweep()
    second = services.claim(first.id, WORKER)

    assert not services.enter_stage(first, "fit")
    services.finish(first, write_a_row)
    services.fail(first, "Too late")
    services.put_back(first)
    assert not User.objects.exists()
    services.finish(second, write_a_row)
    assert (User.objects.count(), Job.objects.get().state) == (1, "done")


@pytest.mark.parametrize(
    ("has_crashed", "attempts", "cause"),
    [(True, services.MAX_CRASHES, services.GAVE_UP), (False, services.MAX_ATTEMPTS, services.BROKEN_OFF)],
)
def test_a_job_that_no_worker_finishes_ends_as_failed(has_crashed, attempts, cause):
    job = services.enqueue("test")
    while services.claim(job.id, WORKER):
        services.retire_worker(WORKER, has_crashed)
    assert Job.objects.values_list("state", "attempt", "error").get() == ("failed", attempts, cause)


def test_a_job_that_gave_way_is_not_blamed_for_a_silence():
    bulk, urgent = claimed(is_bulk=True), claimed()
    fall_silent()
    services.sweep()
    assert dict(Job.objects.filter(state="queued").values_list("id", "crashes")) == {bulk.id: 0, urgent.id: 1}


@pytest.fixture
def heart(monkeypatch):
    monkeypatch.setattr(process.faulthandler, "dump_traceback_later", lambda *args, **options: None)
    return process.Heart(stop=pytest.fail)


def test_after_an_outage_the_others_get_time_to_beat_again(heart, monkeypatch):
    for _ in range(2 * selectors.MISSED_BEATS):
        heart.beat()
    claimed()
    with monkeypatch.context() as outage, pytest.raises(OperationalError):  # noqa: PT012
        outage.setattr(process, "_register", lambda: raise_(OperationalError()))
        heart.beat()
    fall_silent()
    states = []
    for _ in range(selectors.MISSED_BEATS):
        heart.beat()
        states.append(Job.objects.get().state)
    assert states == ["running"] * (selectors.MISSED_BEATS - 1) + ["queued"]


def test_the_registry_shows_a_worker_with_its_job_until_it_is_long_dead(heart):
    heart.beat()
    jobs = [services.claim(services.enqueue("test").id, station.id) for _ in range(2)]
    (status,) = selectors.workers()
    assert (status.is_alive, status.job, status.process.device) == (True, jobs[1], "cpu")
    fall_silent(WorkerProcess)
    services.sweep()
    assert not selectors.workers()[0].is_alive
    WorkerProcess.objects.update(seen_at=timezone.now() - 2 * services.DEAD_WORKER_LISTED_FOR)
    services.sweep()
    assert selectors.workers() == []


def raise_(error):
    raise error


def test_a_fault_in_the_commit_leaves_no_half_result_and_shows_no_internals(run, caplog):
    def commit():
        write_a_row()
        raise KeyError("internal detail")

    job = run(lambda arguments, report_stage: commit)
    assert job.state == "failed"
    assert not User.objects.exists()
    assert "internal detail" in caplog.text
    assert "internal detail" not in job.error


def sqlite_error(statement):
    """As Django raises it."""
    database = sqlite3.connect(":memory:")
    try:
        database.executescript(statement)
    except sqlite3.Error as cause:
        error = OperationalError()
        error.__cause__ = cause
        return error
    finally:
        database.close()


@pytest.mark.parametrize(
    ("error", "state", "cause"),
    [
        (OperationalError("the connection is lost"), "queued", ""),
        (StorageError(), "queued", ""),
        (OSError(errno.ENOSPC, ""), "failed", NO_ROOM),
        (sqlite_error("PRAGMA max_page_count = 1; CREATE TABLE t (c)"), "failed", NO_ROOM),
        (sqlite_error("SELECT * FROM nowhere"), "failed", "An unexpected fault"),
        (MemoryError(), "failed", tasks.OUT_OF_MEMORY),
    ],
)
def test_an_outage_is_told_from_a_fault_and_neither_leaves_a_file(run, settings, error, state, cause):
    def handler(arguments, report_stage):
        files.write(b"kept").save()
        files.write(b"a draft")
        raise error

    job = run(handler)
    assert (job.state, job.crashes, job.error[: len(cause) or None]) == (state, 0, cause)
    assert [path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()] == [b"kept"]


@pytest.mark.parametrize("end", [lambda: services.retire_worker(station.id, True), Job.objects.all().delete])
def test_a_superseded_or_erased_attempt_stops_at_its_next_stage(run, end, caplog):
    def handler(arguments, report_stage):
        end()
        report_stage("fit")
        pytest.fail("The attempt went on")

    run(handler)
    assert not Job.objects.exclude(state="queued").exists()
    assert "failed" not in caplog.text


@pytest.fixture
def order(monkeypatch):
    """The names of the jobs of kind 'named', as they end."""
    names = []
    monkeypatch.setitem(
        HANDLERS, "named", lambda arguments, report_stage: lambda: names.append(arguments["name"])
    )
    return names


def test_an_analysts_job_goes_ahead_of_a_colleagues_pile(order):
    importer, analyst = uuid.uuid4(), uuid.uuid4()
    jobs = [services.enqueue("named", importer, name=str(number)) for number in range(6)]
    jobs.append(services.enqueue("named", analyst, name="analyst"))
    for job in jobs:
        run_job(str(job.id))
    assert order == ["0", "1", "2", "analyst", "3", "4", "5"]


def test_a_long_bulk_job_gives_way_between_its_stages(order, monkeypatch):
    def long_job(arguments, report_stage):
        services.enqueue("named", name="analyst")
        report_stage("halfway")
        return lambda: order.append("long")

    monkeypatch.setitem(HANDLERS, "long", long_job)
    run_job(str(services.enqueue("long", is_bulk=True).id))
    assert order == ["analyst", "long"]


def test_a_gpu_worker_keeps_to_its_own_queue(order, monkeypatch, django_capture_on_commit_callbacks):
    queues = []
    monkeypatch.setattr(broker, "wake_worker", lambda job_id, queue: queues.append(queue))
    monkeypatch.setattr(station, "queues", [GPU_QUEUE])
    with django_capture_on_commit_callbacks(execute=True):
        services.enqueue("named", name="general")
        bulk = services.enqueue("named", queue=GPU_QUEUE, is_bulk=True, name="bulk")
        services.enqueue("named", queue=GPU_QUEUE, name="urgent")
    run_job(str(bulk.id))
    assert (order, queues.count(GPU_QUEUE)) == (["urgent", "bulk"], 2)


def test_a_worker_finds_queued_rows_in_turn_with_no_message(order):
    for name in ["bulk", "first", "second"]:
        services.enqueue("named", is_bulk=name == "bulk", name=name)
    while tasks.run_next():
        pass
    assert order == ["first", "second", "bulk"]
