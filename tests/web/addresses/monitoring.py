from frweb.jobs.models import Job
from tests.web.walking import ADMINISTRATOR, Address


def waiting_job(rows):
    return Job.objects.create(kind="recover", arguments={})


ADDRESSES = [
    Address("workers", "GET", ADMINISTRATOR),
    Address("api-health", "GET", ADMINISTRATOR),
    Address("api-metrics", "GET", ADMINISTRATOR, unlogged="It holds only counts, and is fetched all day"),
    Address("api-site-job-cancel", "POST", ADMINISTRATOR, [waiting_job]),
]
