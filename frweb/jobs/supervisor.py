"""The worker process that `frweb serve` keeps running."""

import logging
import subprocess
import sys
import time
from typing import NoReturn, Self

logger = logging.getLogger(__name__)

POLL_SECONDS = 2


class Worker:
    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        # No need to wait for the running job: its row is the truth, and it runs again at the next start.
        self._process.kill()
        self._process.communicate()

    def keep_alive(self) -> NoReturn:
        while True:
            time.sleep(POLL_SECONDS)
            if self._process.poll() is not None:
                self._process.communicate()
                logger.warning("The worker ended with status %s; starting another", self._process.returncode)
                self._start()

    def _start(self) -> None:
        # -P keeps the current folder off the import path; its own session keeps Ctrl-C for the parent.
        command = [sys.executable, "-P", "-m", "django", "worker", "--attached", "--skip-checks"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
