import contextlib
import logging
import threading
from collections.abc import Callable, Iterator

from django.db import connection

from frweb.core.errors import RefusedError
from frweb.jobs import services
from frweb.jobs.celery import RUN_JOB, app
from frweb.jobs.handlers import HANDLERS, station
from frweb.jobs.models import Job
from recovery_engine.errors import EngineError

logger = logging.getLogger(__name__)


class SupersededError(Exception):
    """The job was given to another attempt while this one ran."""


@app.task(name=RUN_JOB)
def run_job(job_id: str) -> None:
    if Job.objects.filter(pk=job_id, is_bulk=True).exists():
        _run_urgent()
    if job := services.claim(job_id):
        _run(job)


def _run_urgent() -> None:
    """Brokers differ in what they do with priorities, so the rows decide."""
    while job := services.claim_urgent(station.queues):
        _run(job)


def _run(job: Job) -> None:
    def report_stage(stage: str) -> None:
        if job.is_bulk:
            _run_urgent()
        if not services.beat(job, stage=stage):
            raise SupersededError

    try:
        with repeating(lambda: services.beat(job), services.HEARTBEAT_SECONDS):
            commit = HANDLERS[job.kind](job.arguments, report_stage)
        services.finish(job, commit)
    except SupersededError:
        logger.warning("Attempt %s of job %s was superseded", job.attempt, job.id)
    except (EngineError, RefusedError) as error:
        services.fail(job, str(error))
    except Exception:
        logger.exception("Job %s failed", job.id)
        services.fail(job, f"An unexpected fault stopped this work. The server's log has it under {job.id}.")


@contextlib.contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Call `action` at intervals, on a thread of its own, while the block runs."""
    stopped = threading.Event()

    def repeat() -> None:
        while not stopped.wait(seconds):
            try:
                action()
            except Exception:
                logger.exception("A periodic action failed, and will be tried again")
            finally:
                connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
