"""Drills on PostgreSQL and Redis, with two workers."""

import signal

import psutil
import pytest
import redis

from frweb.core.outages import Outage
from frweb.jobs.celery import GENERAL_QUEUE
from tests import services
from tests.installs import Installs
from tests.site.drills.drilling import Site, new_photo

COUNTS = ("state", "attempt", "crashes")


@pytest.fixture(scope="module")
def database():
    with services.PostgreSQL() as server:
        yield server


@pytest.fixture(scope="module")
def broker():
    with services.Redis() as server:
        yield server


@pytest.fixture(scope="module")
def site(database, broker, tmp_path_factory):
    installs = Installs(lambda: tmp_path_factory.mktemp("site"), lambda: database)
    with Site(installs("postgresql", CELERY_BROKER_URL=broker.url), tmp_path_factory.mktemp("gates")) as site:
        site.second = site.add_worker()
        site.wait_for(lambda: len(site.ledger()["workers"]) == 2)
        yield site


def test_redis_is_emptied(site, broker):
    with site.drill(), redis.Redis.from_url(broker.url) as client:
        held = [site.hold(name)[0] for name in ("one", "two")]
        waiting = [site.enqueue("waiting") for _ in range(6)]
        site.wait_for(lambda: any(waiting[-1] in str(each) for each in messages_in(client)))
        client.flushall()
        site.open("one.work", "two.work")
        assert {site.outcome(job, *COUNTS) for job in held + waiting} == {("done", 1, 0)}
        assert not site.marks(f"message.{waiting[-1]}")
        site.wait_for_messages()


def messages_in(client):
    return client.lrange(GENERAL_QUEUE, 0, -1)


def test_redis_hangs_and_is_restarted(site, broker):
    with site.drill():
        workers = site.ledger()["workers"]
        held, _ = site.hold("held")
        broker.process.send_signal(signal.SIGSTOP)
        try:
            assert site.outcome(site.enqueue("while it hangs"), *COUNTS) == ("done", 1, 0)
        finally:
            broker.process.kill()
            broker.process.wait()
        site.accept(site.upload(content := new_photo()), content)
        assert site.annotate().is_success
        assert site.outcome(site.enqueue("while it is down"), *COUNTS) == ("done", 1, 0)
        broker.start()
        site.open("held.work")
        assert site.outcome(held, *COUNTS) == ("done", 1, 0)
        site.wait_for_messages(workers)


def test_postgresql_is_restarted(site, database):
    with site.drill():
        workers, base = site.ledger()["workers"], site.get(f"{site.face}annotation/")["revision"]["id"]
        working, committing = site.hold("working")[0], site.hold("committing", "committing")[0]
        queued = site.enqueue("queued")
        database.process.send_signal(signal.SIGQUIT)  # as in a crash, so that it must replay its journal
        database.process.wait()
        try:
            site.open("working.work", "committing.committing")
            for refused in (site.annotate(base), site.upload(new_photo())):
                assert (refused.status_code, refused.json()["detail"]) == (503, Outage.NO_DATABASE.message)
            page = site.api.get("/")
            assert (page.status_code, Outage.NO_DATABASE.heading in page.text) == (503, True)
            site.wait_for(
                lambda: f"{committing} was broken off" in site.server.output() + site.second.output()
            )
        finally:
            database.start()

        assert site.annotate(base).is_success
        assert site.outcome(committing, *COUNTS) == ("done", 2, 0)
        assert site.outcome(working, *COUNTS) == site.outcome(queued, *COUNTS) == ("done", 1, 0)
        assert sorted(site.ledger()["workers"]) == sorted(workers)


def test_a_worker_falls_silent_and_comes_back_too_late(site):
    with site.drill():
        job, worker = site.hold("slow", "written")
        (draft,) = site.unnamed_objects()
        worker.suspend()
        try:
            site.open("slow.written")
            assert site.outcome(job, *COUNTS) == ("done", 2, 1)
        finally:
            worker.resume()
        site.wait_for(lambda: draft not in site.objects())


def test_a_workers_machine_is_lost(site):
    with site.drill():
        machine = psutil.Process(site.second.process.pid)
        jobs = {worker.parent(): (job, worker) for job, worker in map(site.hold, ("one", "two"))}
        lost, worker = jobs.pop(machine)
        machine.suspend()  # so that neither notices the other's end
        worker.kill()
        machine.kill()
        site.open("one.work", "two.work")
        assert site.outcome(lost, *COUNTS) == ("done", 2, 1)
        assert [site.outcome(job, *COUNTS) for job, _ in jobs.values()] == [("done", 1, 0)]
