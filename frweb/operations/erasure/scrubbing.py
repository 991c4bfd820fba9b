"""Clears what deleted rows leave behind in SQLite's file and its write-ahead log."""

from django.db import connection

from frweb.core.errors import RefusedError

# Writers wait while the file is rewritten, and give up after 30 seconds.
MOST_BYTES_REWRITTEN = 500_000_000
_WAIT_MS = 2000
BUSY = "The database is being read, as by a backup, so its write-ahead log could not be emptied yet."


def scrub() -> None:
    """`secure_delete` zeroes a deleted row, but not older copies that a page kept when rows were moved."""
    if connection.vendor != "sqlite":
        return
    _empty_the_log()
    if _pragma("page_count") * _pragma("page_size") <= MOST_BYTES_REWRITTEN:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
        _empty_the_log()


def _empty_the_log() -> None:
    """It keeps writers out while it waits for readers, so it must not wait long."""
    usual = _pragma("busy_timeout")
    _pragma(f"busy_timeout = {_WAIT_MS}")
    try:
        if _pragma("wal_checkpoint(TRUNCATE)"):
            raise RefusedError(BUSY)
    finally:
        _pragma(f"busy_timeout = {usual}")


def _pragma(words: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {words}")
        return int(cursor.fetchone()[0])
