"""Cancelling work, and trying it again where its app's own table does not."""

from frweb.evidence.models import Track
from frweb.galleries.models import Access
from frweb.jobs.models import Job
from tests.web.addresses.reviews import own_import
from tests.web.walking import ADMINISTRATOR, EXAMINER, Address, row


@row
def unfinished_track(rows):
    job = Job.objects.create(arguments={})
    return Track.objects.create(video=rows.video, number=99, frame=0, x=1, y=1, job=job)


def failed_import(rows):
    made = own_import(rows)
    fail_all(rows)
    return made


def queue_all(rows):
    Job.objects.update(state="queued")


def fail_all(rows):
    Job.objects.update(state="failed")


def fail_with_access(rows):
    fail_all(rows)
    Access.objects.create(gallery=rows.calibration.gallery, user=rows.administrator, role="searcher")


CANCELLED = {
    "exhibit": "exhibit",
    "track": "unfinished_track",
    "tracking": "tracking",
    "import": own_import,
    "recovery": "recovery",
    "search": "failed_search",
    "comparison": "comparison",
    "report": "report",
}
ADDRESSES = [
    *(
        Address(f"api-{work}-cancel", "POST", EXAMINER, [made], before=queue_all)
        for work, made in CANCELLED.items()
    ),
    Address("api-calibration-cancel", "POST", ADMINISTRATOR, ["calibration"], before=queue_all),
    Address("api-track-retry", "POST", EXAMINER, ["unfinished_track"], before=fail_all),
    Address("api-tracking-retry", "POST", EXAMINER, ["tracking"], before=fail_all),
    Address("api-import-retry", "POST", EXAMINER, [failed_import]),
    Address("api-calibration-retry", "POST", ADMINISTRATOR, ["calibration"], before=fail_with_access),
]
