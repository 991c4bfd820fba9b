"""The cache that all web processes share. While Redis is away, each process uses its own memory instead.

Limits then still hold in each process, and a look that is logged once in a while is logged again, not lost.
"""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeVar

import redis
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 5  # after a failure, so that no page waits for one time-out after another
# The one retry replaces a connection that a restart of Redis has closed.
_CLIENT = {
    "socket_connect_timeout": 1,
    "socket_timeout": 1,
    "retry": Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
}
# Django checks and adds in two steps. A count that expired between them would never expire again.
_ADD_IF_PRESENT = "return redis.call('exists', KEYS[1]) == 1 and redis.call('incrby', KEYS[1], ARGV[1])"

T = TypeVar("T")


def _with_fallback(name: str) -> Any:  # noqa: ANN401
    def method(self: "SharedCache", *arguments: object, **named: object) -> object:
        return self._either(
            lambda: getattr(RedisCache, name)(self, *arguments, **named),
            lambda: getattr(self._own, name)(*arguments, **named),
        )

    return method


class SharedCache(RedisCache):
    _away_until: ClassVar[dict[str, float]] = {}  # Django makes an instance for each thread

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__([server], params | {"OPTIONS": _CLIENT})
        self._server, self._own = server, LocMemCache(server, params)

    add, get, set, touch, delete = map(_with_fallback, ["add", "get", "set", "touch", "delete"])
    has_key, get_many, set_many = map(_with_fallback, ["has_key", "get_many", "set_many"])
    clear = _with_fallback("clear")

    def delete_many(self, keys: Iterable[str], version: int | None = None) -> None:
        for key in keys:
            self.delete(key, version)

    def incr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        def shared() -> int:
            count = self._redis.eval(_ADD_IF_PRESENT, 1, self.make_and_validate_key(key, version), delta)
            if count is None:
                raise ValueError("There is no such key.")
            return int(count)

        return self._either(shared, lambda: self._own.incr(key, delta, version))

    def add_to_totals(self, key: str, amounts: Mapping[str, int]) -> bool:
        """Add to counts that never expire. False if Redis is away, and the caller should keep them."""

        def shared() -> bool:
            steps = self._redis.pipeline()
            for name, amount in amounts.items():
                steps.hincrby(self.make_key(key), name, amount)
            steps.execute()
            return True

        return self._either(shared, lambda: False)

    def totals(self, key: str) -> dict[str, int]:
        """Empty while Redis is away."""

        def shared() -> dict[str, int]:
            found = self._redis.hgetall(self.make_key(key))
            return {name.decode(): int(count) for name, count in found.items()}

        return self._either(shared, dict)

    def ping(self) -> None:
        """Raises if Redis cannot be written to."""
        self._redis.set(self.make_key("ping"), 1, ex=1)

    @property
    def _redis(self) -> Any:  # noqa: ANN401
        return self._cache.get_client(write=True)  # type: ignore[attr-defined]

    def _either(self, shared: Callable[[], T], own: Callable[[], T]) -> T:
        if time.monotonic() >= self._away_until.get(self._server, 0):
            try:
                return shared()
            except redis.RedisError as error:
                self._away_until[self._server] = time.monotonic() + PAUSE_SECONDS
                logger.warning("The shared cache is away (%s), so this process uses its own memory", error)
        return own()
