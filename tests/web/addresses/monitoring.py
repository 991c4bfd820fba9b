from django.utils import timezone

from frweb.jobs.celery import QUEUES
from frweb.jobs.models import Job, WorkerProcess
from tests.web.walking import ADMINISTRATOR, Address


def start_worker(rows):
    WorkerProcess.objects.create(host="rack", pid=7, device="CPU", queues=QUEUES, seen_at=timezone.now())


def waiting_job(rows):
    return Job.objects.create(kind="recover", arguments={})


ADDRESSES = [
    Address("workers", "GET", ADMINISTRATOR),
    Address("api-health", "GET", ADMINISTRATOR, before=start_worker),
    Address("api-metrics", "GET", ADMINISTRATOR, unlogged="It holds only counts, and is fetched all day"),
    Address("api-site-job-cancel", "POST", ADMINISTRATOR, [waiting_job]),
]
