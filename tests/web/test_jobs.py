import uuid

import pytest
from django.utils import timezone

from frweb.accounts.models import User
from frweb.jobs import services
from frweb.jobs.celery import GPU_QUEUE, app
from frweb.jobs.handlers import HANDLERS, station
from frweb.jobs.models import Job
from frweb.jobs.tasks import run_job

pytestmark = pytest.mark.django_db


def write_a_row():
    User.objects.create(username="result")


def fall_silent():
    Job.objects.update(seen_at=timezone.now() - services.RESEND_AFTER)


@pytest.fixture
def run(monkeypatch):
    def run(handler):
        monkeypatch.setitem(HANDLERS, "test", handler)
        job = services.enqueue("test")
        run_job(str(job.id))
        return Job.objects.get()

    return run


def test_a_job_is_claimed_once():
    job = services.enqueue("test")
    assert services.claim(job.id).attempt == 1
    assert services.claim(job.id) is None


def test_a_beating_job_is_left_alone():
    job = services.claim(services.enqueue("test").id)
    fall_silent()
    assert services.beat(job, stage="fit")
    services.sweep()
    assert Job.objects.values_list("state", "stage").get() == ("running", "fit")


def test_only_the_current_attempt_commits():
    first = services.claim(services.enqueue("test").id)
    fall_silent()
    services.sweep()
    second = services.claim(first.id)

    assert not services.beat(first)
    services.finish(first, write_a_row)
    services.fail(first, "Too late")
    assert not User.objects.exists()
    services.finish(second, write_a_row)
    assert (User.objects.count(), Job.objects.get().state) == (1, "done")


def test_a_job_that_kills_each_worker_ends_as_failed():
    job = services.enqueue("test")
    for _ in range(services.MAX_ATTEMPTS):
        assert services.claim(job.id)
        fall_silent()
        services.sweep()
    assert Job.objects.values_list("state", "error").get() == ("failed", services.GAVE_UP)


def test_a_lost_message_is_sent_again(django_capture_on_commit_callbacks):
    services.enqueue("test")
    with django_capture_on_commit_callbacks() as early:
        services.sweep()
    fall_silent()
    with django_capture_on_commit_callbacks() as late:
        services.sweep()
        services.sweep()
    assert (len(early), len(late)) == (0, 1)


def test_a_fault_in_the_commit_leaves_no_half_result_and_shows_no_internals(run, caplog):
    def commit():
        write_a_row()
        raise KeyError("internal detail")

    job = run(lambda arguments, report_stage: commit)
    assert job.state == "failed"
    assert not User.objects.exists()
    assert "internal detail" in caplog.text
    assert "internal detail" not in job.error


def test_a_superseded_attempt_stops_at_its_next_stage(run):
    def handler(arguments, report_stage):
        fall_silent()
        services.sweep()
        report_stage("fit")
        pytest.fail("The attempt went on")

    assert run(handler).state == "queued"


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
    monkeypatch.setattr(app, "send_task", lambda *args, queue, **options: queues.append(queue))
    monkeypatch.setattr(station, "queues", [GPU_QUEUE])
    with django_capture_on_commit_callbacks(execute=True):
        services.enqueue("named", name="general")
        bulk = services.enqueue("named", queue=GPU_QUEUE, is_bulk=True, name="bulk")
        services.enqueue("named", queue=GPU_QUEUE, name="urgent")
    run_job(str(bulk.id))
    assert (order, queues.count(GPU_QUEUE)) == (["urgent", "bulk"], 2)
