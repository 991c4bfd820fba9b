"""Pages, limits and the log, with a real Redis that comes and goes."""

import ssl

import pytest
from django.core.cache import cache
from redis import Redis

from frweb.audit.services import record_once
from frweb.core.once import once_in
from frweb.operations.monitoring import health, traffic
from frweb.server import connections, shared_cache
from tests import services
from tests.web.evidence import logged
from tests.web.running import PASSWORD


@pytest.fixture
def redis(settings, monkeypatch):
    monkeypatch.setattr(shared_cache, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(traffic, "_own", type(traffic._own)())
    with services.Redis() as server:
        settings.SHARED_CACHE_URL = url = connections.shared_cache({"CELERY_BROKER_URL": server.url})
        settings.CACHES = {"default": {"BACKEND": "frweb.server.shared_cache.SharedCache", "LOCATION": url}}
        yield server


def is_locked_out(client):
    form = {"login": "owner", "password": PASSWORD}
    return client.post("/accounts/login/", form).status_code != 302


def guess(client):
    """Up to the limit of an address, which is the count that the cache holds."""
    for number in range(30):
        client.post("/accounts/login/", {"login": f"user{number}", "password": "wrong"})


def test_emptying_the_broker_forgets_no_wrong_password(redis, owner, client):
    guess(client)
    Redis.from_url(redis.url).flushdb()
    assert is_locked_out(client)
    Redis.from_url(redis.url).flushall()
    assert not is_locked_out(client)


def test_without_redis_pages_work_looks_are_logged_and_guesses_are_limited(redis, owner, case, client):
    redis.stop()
    assert owner.get(case.get_absolute_url()).status_code == 200
    for _ in range(2):
        record_once(owner.user, "thing.viewed", case.id, case.id, "Looked")
    assert logged("thing.viewed") == ["Looked"]
    guess(client)
    assert is_locked_out(client)
    assert "refused" in health.check_cache().problem


def test_no_request_goes_uncounted_while_redis_is_away(redis, db, client):
    redis.stop()
    client.get("/healthz")
    assert traffic.totals() == {}
    redis.start()
    client.get("/healthz")
    assert traffic.totals()["count health GET 200"] == 2


def test_a_count_keeps_its_expiry_and_is_not_made_anew(redis, settings):
    with pytest.raises(ValueError, match="no such key"):
        cache.incr("count")
    cache.add("count", 0, 60)
    assert [cache.incr("count"), cache.incr("count", 2), cache.decr("count")] == [1, 3, 2]
    assert Redis.from_url(settings.SHARED_CACHE_URL).ttl(cache.make_key("count")) > 0


def test_a_process_killed_as_it_logs_a_look_does_not_silence_the_rest_of_the_sitting(redis, settings):
    def seconds_left():
        return Redis.from_url(settings.SHARED_CACHE_URL).pttl(cache.make_key("look")) / 1000

    while_logging = []
    once_in(1800, "look", lambda: while_logging.append(seconds_left()))
    assert while_logging[0] <= 5 < seconds_left()


@pytest.mark.parametrize("variable", ["CELERY_BROKER_URL", "FRWEB_CACHE_URL"])
def test_celerys_spelling_of_a_tls_address_suits_the_cache_too(variable):
    url = connections.shared_cache({variable: "rediss://127.0.0.1:1/0?ssl_cert_reqs=CERT_REQUIRED"})
    assert Redis.from_url(url).connection_pool.make_connection().cert_reqs == ssl.CERT_REQUIRED
