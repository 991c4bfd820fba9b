"""A gate is shut while its file exists. Whoever waits at it leaves a mark named for their process."""

import os
import time

from django.conf import settings


def leave_mark(name):
    (settings.GATES / f"{name}.{os.getpid()}.mark").touch()


def go_through(name):
    if (settings.GATES / name).exists():
        leave_mark(name)
    while (settings.GATES / name).exists():
        time.sleep(0.05)
