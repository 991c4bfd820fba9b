"""Two writers on PostgreSQL, made to meet at every point where they could."""

import itertools
import re
import threading
from concurrent.futures import ThreadPoolExecutor

from django.core.exceptions import PermissionDenied
from django.db import connection
from django.http import Http404

from frweb.core.errors import RefusedError
from tests.web.running import wait_for

_TAKES_A_LOCK = re.compile(r"^UPDATE| FOR (NO KEY )?UPDATE|advisory")


def race(prepare):
    """`prepare()` makes new rows, and returns two writes and a check of what they leave.

    Each write is stopped after each of its locks in turn, while the other goes as far as it can. Once the
    other has had to wait, later stops can add nothing. Either may be refused; any other fault is raised.
    """
    for leader in (0, 1):
        for n_locks in itertools.count(1):
            *writes, check = prepare()
            was_overtaken = _meet(writes[leader], writes[1 - leader], n_locks)
            check()
            if not was_overtaken:
                break


def _meet(first, second, n_locks):
    stopped, go_on, count = threading.Event(), threading.Event(), itertools.count(1)

    def stop_in_time(execute, sql, *rest):
        result = execute(sql, *rest)
        if _TAKES_A_LOCK.search(sql) and next(count) == n_locks:
            stopped.set()
            go_on.wait()
        return result

    with ThreadPoolExecutor(2) as threads:
        try:
            leading = threads.submit(_write, first, stop_in_time)
            wait_for(lambda: stopped.is_set() or leading.done(), interval=0.02)
            following = threads.submit(_write, second)
            wait_for(lambda: following.done() or _is_anyone_waiting(), interval=0.02)
            was_overtaken = stopped.is_set() and following.done()
        finally:
            go_on.set()
    leading.result()
    following.result()
    assert stopped.is_set() or n_locks > 1, "It locked nothing"
    return was_overtaken


def _write(write, wrapper=lambda execute, *statement: execute(*statement)):
    try:
        with connection.execute_wrapper(wrapper):
            write()
    except (RefusedError, PermissionDenied, Http404):
        pass
    finally:
        connection.close()


def _is_anyone_waiting():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()
