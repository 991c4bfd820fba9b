from collections.abc import Callable

from django.core.cache import cache

_CLAIM_SECONDS = 5


def once_in(seconds: int, key: str, action: Callable[[], object]) -> None:
    """Do it, unless it was done under this key within that time, or is being done.

    The key lasts only once the action has worked, since a shared cache outlives a process that is killed.
    """
    if cache.add(key, True, _CLAIM_SECONDS):
        try:
            action()
        except Exception:
            cache.delete(key)
            raise
        cache.set(key, True, seconds)
