"""The worker processes that `frweb serve` and `frweb worker` keep running."""

import logging
import os
import subprocess
import sys
import time
from typing import NoReturn, Self

from frweb.jobs.celery import GPU_QUEUE

logger = logging.getLogger(__name__)

POLL_SECONDS = 2


class Worker:
    def __init__(self, *options: str, **environment: str) -> None:
        self._options, self._environment = options, environment

    @classmethod
    def for_gpu(cls, gpu: str) -> Self:
        """It sees that GPU alone, and takes only the work that a GPU speeds up."""
        return cls("--device", "cuda", "--queue", GPU_QUEUE, CUDA_VISIBLE_DEVICES=gpu)

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        # No need to wait for the running job: its row is the truth, and it runs again at the next start.
        self._process.kill()
        self._process.communicate()

    def revive(self) -> None:
        if self._process.poll() is not None:
            self._process.communicate()
            logger.warning("The worker ended with status %s; starting another", self._process.returncode)
            self._start()

    def _start(self) -> None:
        # -P keeps the current folder off the import path; its own session keeps Ctrl-C for the parent.
        command = [
            sys.executable,
            "-P",
            "-m",
            "django",
            "worker",
            "--attached",
            "--skip-checks",
            *self._options,
        ]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, start_new_session=True, env=os.environ | self._environment
        )


def keep_alive(*workers: Worker) -> NoReturn:
    while True:
        time.sleep(POLL_SECONDS)
        for worker in workers:
            worker.revive()
