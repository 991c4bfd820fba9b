import os
import sys
import threading
import warnings
from datetime import timedelta

from celery.exceptions import SecurityWarning
from django.core.management.base import BaseCommand, CommandParser

from frweb.jobs import services
from frweb.jobs.celery import app
from frweb.jobs.tasks import repeating

SWEEP_SECONDS = 10


class Command(BaseCommand):
    help = "Run a Celery worker that does one job at a time, and re-queues the jobs of dead workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--attached", action="store_true", help="Exit when standard input closes.")

    def handle(self, *args: str, **options: object) -> None:
        if options["attached"]:
            threading.Thread(target=_exit_with_parent, daemon=True).start()
            # `frweb serve` warns of running as root itself; Celery's warning names an option that it lacks.
            warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)
        services.sweep(resend_after=timedelta(0))
        with repeating(services.sweep, SWEEP_SECONDS):
            app.worker_main(["--quiet", "worker", "--pool=solo", "--loglevel=WARNING", "--without-heartbeat"])


def _exit_with_parent() -> None:
    """The pipe closes however the parent ends. A job that this cuts short is queued again by the sweep."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
