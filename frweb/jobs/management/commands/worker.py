import contextlib
import os
import sys
import threading
import warnings
from datetime import timedelta

from celery.exceptions import SecurityWarning
from django.core.management.base import BaseCommand, CommandParser

from frweb.jobs import services
from frweb.jobs.celery import QUEUES, app
from frweb.jobs.handlers import station
from frweb.jobs.tasks import repeating
from recovery_engine.errors import EngineError
from recovery_engine.settings import DeviceChoice
from recovery_engine.solvers.devices import find_device

SWEEP_SECONDS = 10
# It holds one message at a time, so that none waits behind a long job while another worker is idle.
_CELERY_ARGUMENTS = [
    "--quiet",
    "worker",
    "--pool=solo",
    "--prefetch-multiplier=1",
    "--loglevel=WARNING",
    "--without-heartbeat",
]


class Command(BaseCommand):
    help = "Run a Celery worker that does one job at a time, and re-queues the jobs of dead workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--attached", action="store_true", help="Exit when standard input closes.")
        parser.add_argument("--device", choices=list(DeviceChoice), default=DeviceChoice.AUTO)
        parser.add_argument("--queue", choices=QUEUES, help="Take only this queue's jobs.")

    def handle(self, *args: str, **options: object) -> None:
        if options["attached"]:
            threading.Thread(target=_exit_with_parent, daemon=True).start()
            # `frweb serve` warns of running as root itself; Celery's warning names an option that it lacks.
            warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)
        station.queues = [str(options["queue"])] if options["queue"] else QUEUES
        station.device = find_device(str(options["device"]))
        app.loader.import_default_modules()
        for warm_up in station.warm_ups:
            # Whatever is wrong, such as a missing network, the first job will fail on it and say so.
            with contextlib.suppress(EngineError):
                warm_up()
        services.sweep(resend_after=timedelta(0))
        with repeating(services.sweep, SWEEP_SECONDS):
            app.worker_main([*_CELERY_ARGUMENTS, f"--queues={','.join(station.queues)}"])


def _exit_with_parent() -> None:
    """The pipe closes however the parent ends. A job that this cuts short is queued again by the sweep."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
