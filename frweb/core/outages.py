"""Faults of the machine rather than of frweb: the same work succeeds once they have passed."""

import errno
import logging
import sqlite3
import sys
from enum import Enum
from http import HTTPStatus

from django import db
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.log import log_response
from django.views import defaults

from frweb.core.errors import NO_ROOM, StorageError

logger = logging.getLogger(__name__)

RETRY_AFTER_SECONDS = 5
_WAIT = "Try again in a moment, and tell an administrator if it lasts."
_NO_ROOM_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SQLITE_OUTAGES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_POSTGRESQL_DISK_FULL = "53100"
# No connection, a standby, a deadlock, too few resources, a shutdown or time limit, and a fault of the disk.
_POSTGRESQL_OUTAGES = ("08", "25006", "40", "53", "57", "58")


class Outage(Enum):
    DISK_FULL = "The disk is full", NO_ROOM
    NO_DATABASE = "The database does not answer", f"The database is down or busy. {_WAIT}"
    NO_STORAGE = "The file store does not answer", f"The file store is down, or turns frweb away. {_WAIT}"

    def __init__(self, heading: str, message: str) -> None:
        self.heading, self.message = heading, message

    def __str__(self) -> str:
        return self.heading.lower()


def outage_behind(error: BaseException | None) -> Outage | None:
    if error is None:
        return None
    if isinstance(error, OSError) and error.errno in _NO_ROOM_ERRNOS:
        return Outage.DISK_FULL
    if isinstance(error, db.Error) and (outage := _of_database(error)):
        return outage
    return Outage.NO_STORAGE if isinstance(error, StorageError) else outage_behind(error.__cause__)


def answer_fault(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike a middleware also sees what other middleware raises."""
    if (outage := outage_behind(error := sys.exception())) is None:
        return defaults.server_error(request)
    response = _answer_outage(request, outage)
    # Django logs a response once, so this line takes the place of its tracebacks.
    cause = error and (error.__cause__ or error)
    log_response("A request failed, because %s (%s)", outage, cause, response=response, logger=logger)
    return response


def _answer_outage(request: HttpRequest, outage: Outage) -> HttpResponse:
    status, headers = HTTPStatus.SERVICE_UNAVAILABLE, {"Retry-After": str(RETRY_AFTER_SECONDS)}
    if outage is Outage.DISK_FULL:
        status, headers = HTTPStatus.INSUFFICIENT_STORAGE, {}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": outage.message}, status=status, headers=headers)
    page = render_to_string("core/outage.html", {"outage": outage})  # with no request, it reads no row
    return HttpResponse(page, status=status, headers=headers)


def _of_database(error: db.Error) -> Outage | None:
    if code := getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF:  # the rest is a finer cause
        is_full, is_out = code == sqlite3.SQLITE_FULL, code in _SQLITE_OUTAGES
    elif state := getattr(error.__cause__, "sqlstate", None):
        is_full, is_out = state == _POSTGRESQL_DISK_FULL, state.startswith(_POSTGRESQL_OUTAGES)
    else:  # the server never answered
        is_full, is_out = False, isinstance(error, db.OperationalError | db.InterfaceError)
    return Outage.DISK_FULL if is_full else Outage.NO_DATABASE if is_out else None
