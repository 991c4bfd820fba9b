"""More web processes on the socket of `frweb serve`, since Python lets one process use about one core."""

import logging
import multiprocessing
import signal
import socket
from typing import Self

from frweb.server import web_server

logger = logging.getLogger(__name__)


class WebProcess:
    def __init__(self, listener: socket.socket, proxy: str | None) -> None:
        self._arguments = listener, proxy

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.join()

    def revive(self) -> None:
        if not self._process.is_alive():
            logger.warning("A web process ended with status %s; starting another", self._process.exitcode)
            self._start()

    def _start(self) -> None:
        # Not a fork, which would share the parent's connections and locks.
        self._process = multiprocessing.get_context("spawn").Process(target=_serve, args=self._arguments)
        self._process.start()


def _serve(listener: socket.socket, proxy: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    web_server.start(listener, proxy)
    if parent := multiprocessing.parent_process():
        parent.join()  # returns however the parent ends
