"""The web server that `frweb serve` and `frweb view` run."""

import contextlib
import errno
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from typing import Any, cast

from django.core.wsgi import get_wsgi_application
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask
from waitress.utilities import Error, RequestEntityTooLarge

from frweb.core.errors import NO_ROOM, RefusedError
from recovery_engine.api.formats import MAX_FILE_BYTES

LOOPBACK = "127.0.0.1"
# Django caps no upload, so waitress refuses one from its Content-Length. The extra is for form headers.
MAX_REQUEST_BYTES = MAX_FILE_BYTES + 1_000_000
THREADS = 8
# A browser keeps six open while it is idle, so waitress's 100 would stall the seventeenth analyst.
MAX_CONNECTIONS = 1000
_FILES_A_CONNECTION = 4  # its socket, two buffers and a file that it sends
PROXY_HEADERS = {"x-forwarded-for", "x-forwarded-proto"}


class _PlainRefusal(ErrorTask):
    """Replaces waitress's "exceeds max_body" with the limit as users know it."""

    def execute(self) -> None:
        error = cast(HTTPRequestParser, self.request).error
        if isinstance(error, RequestEntityTooLarge):
            error.body = f"The file is over the limit of {MAX_FILE_BYTES // 10**6} MB."
        super().execute()


class _NoRoom(Error):
    code, reason = 507, "Insufficient Storage"


class _Parser(HTTPRequestParser):
    """waitress keeps a large body in the temporary folder, and would hang up with no word if that is full."""

    def received(self, data: bytes) -> int:
        try:
            return super().received(data)
        except OSError:
            self.error, self.completed = _NoRoom(NO_ROOM), True
            return len(data)


class _Channel(HTTPChannel):
    parser_class = _Parser
    error_task_class = _PlainRefusal


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise RefusedError(f"{host} is not an address of this computer.") from error
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise RefusedError(f"Port {port} {cause}. Choose another with --port.") from error


def start(listener: socket.socket, proxy: str | None = None) -> str:
    """Serve Django in the background until the process ends, and return the address.

    waitress drops the X-Forwarded headers of every request that does not come from `proxy`.
    """
    trust: dict[str, Any] = {"trusted_proxy": proxy, "trusted_proxy_headers": PROXY_HEADERS} if proxy else {}
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=_make_room_for_connections(),
        asyncore_use_poll=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        ident="frweb",
        **trust,
    )
    cast(BaseWSGIServer, server).channel_class = _Channel
    threading.Thread(target=server.run, name="web server", daemon=True).start()
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _make_room_for_connections() -> int:
    """How many the system lets this process hold. Most start it with room for 1,024 open files, or 256."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS // 2  # it has no poll, and its select takes 512
    import resource

    wanted = _FILES_A_CONNECTION * MAX_CONNECTIONS
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (wanted if each == resource.RLIM_INFINITY else min(each, wanted) for each in limits)
    if soft < hard:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, limits[1]))
    return hard // _FILES_A_CONNECTION


@contextlib.contextmanager
def until_stopped() -> Iterator[None]:
    """Leave the block quietly on Ctrl-C or SIGTERM."""
    # SIGINT too, because a shell starts its background commands with that signal ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        yield
