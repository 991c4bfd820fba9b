"""`frweb serve` with services: what it says of one that is wrong, and its several processes."""

import contextlib
import signal
from pathlib import Path

import psutil
import pytest

from frweb.core.errors import RefusedError
from frweb.server import connections
from frweb.server.web_server import THREADS
from tests import services
from tests.web.running import wait_for

READERS = {
    "DATABASE_URL": lambda given: connections.database(given, Path()),
    "CELERY_BROKER_URL": lambda given: connections.broker(given, Path()),
    "FRWEB_CACHE_URL": connections.shared_cache,
    "FRWEB_S3_BUCKET": connections.bucket,
    "FRWEB_SECRET_KEY": connections.secret_key,
}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("DATABASE_URL", "mysql://frweb:hunter2@db/frweb", "must have the form postgresql://"),
        ("DATABASE_URL", "postgresql://frweb:hunter2/x@db/frweb", "write / as %2F"),
        ("DATABASE_URL", "postgresql://frweb:12#hunter2@db/frweb", "# as %23"),
        ("DATABASE_URL", "postgresql://frweb:hunter2@db", "the name of a database"),
        ("CELERY_BROKER_URL", "db:6379", "must have the form redis://"),
        ("CELERY_BROKER_URL", "redis://:hunter2@db/jobs", "the number of a database"),
        ("FRWEB_CACHE_URL", "redis://:hunter2@db:port/1", "must have the form redis://"),
        ("FRWEB_S3_BUCKET", "faces", "AWS_ENDPOINT_URL must have the form"),
        ("FRWEB_S3_BUCKET", "s3://faces", "name alone"),
        ("FRWEB_SECRET_KEY", "hunter2", "at least 50"),
    ],
)
def test_a_bad_variable_is_named_and_its_password_is_not(name, value, cause):
    with pytest.raises(RefusedError, match=cause) as refusal:
        READERS[name]({name: value})
    assert "hunter2" not in str(refusal.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(connections, "find_spec", lambda name: None)
    given = {
        "DATABASE_URL": "postgresql:///frweb",
        "CELERY_BROKER_URL": "redis://db",
        "FRWEB_S3_BUCKET": "faces",
        "AWS_ENDPOINT_URL": "https://objects.example",
    }
    for name in list(given)[:3]:
        with pytest.raises(RefusedError, match=f"{name} needs the `services` extra"):
            READERS[name](given)


def test_the_cache_is_beside_the_broker_and_not_in_it():
    broker = {"CELERY_BROKER_URL": "rediss://:a%2Fb@db:6380/4?ssl_ca_certs=/ca.pem"}
    assert connections.shared_cache(broker) == "rediss://:a%2Fb@db:6380/5?ssl_ca_certs=/ca.pem"


def test_a_service_that_is_wrong_or_away_gets_one_line(installs, postgresql, s3):
    for options, environment, cause in [
        ([], {"DATABASE_URL": postgresql.url("absent")}, '"absent" does not exist'),
        ([], s3.new_bucket() | {"FRWEB_S3_BUCKET": "absent"}, "NoSuchBucket"),
        (["--processes", "2"], {}, "need Redis"),
    ]:
        ended = installs.empty().command("serve", "--port", "0", *options, **environment)
        assert (ended.returncode, cause in ended.stderr, ended.stderr.count("\n")) == (1, True, 1), (
            ended.stderr
        )


def test_several_processes_share_a_port_outlive_redis_and_end_together(installs):
    def others():
        found = []
        for child in psutil.Process(server.process.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):
                found += [child] if "spawn_main" in str(child.cmdline()) else []
        return found

    with services.Redis() as redis:
        install = installs(CELERY_BROKER_URL=redis.url)
        redis.stop()
        with install.serving("--processes", "2", "--no-worker") as server, server.api() as api:
            assert "The broker cannot be reached" in server.output()
            (first,) = others()
            first.kill()
            (second,) = wait_for(lambda: [each for each in others() if each != first])
            wait_for(lambda: second.num_threads() > THREADS)  # it needs its parent until it has started
            # With the first process stopped, only the second can answer.
            server.process.send_signal(signal.SIGSTOP)
            try:
                wait_for(lambda: psutil.Process(server.process.pid).status() == psutil.STATUS_STOPPED)
                assert api.post("/api/cases/", json={"title": "Harbour"}).status_code == 201
            finally:
                server.process.kill()
            with contextlib.suppress(psutil.NoSuchProcess):
                wait_for(lambda: second.status() == psutil.STATUS_ZOMBIE)
