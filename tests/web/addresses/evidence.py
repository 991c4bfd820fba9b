from django.core.files.uploadedfile import SimpleUploadedFile

from frweb.evidence.models import Exhibit
from frweb.jobs.models import Job
from tests.web import photos
from tests.web.walking import EXAMINER, VIEWER, Address, row


@row
def exhibit(rows):
    return Exhibit.objects.get(pk=rows.examine(photos.one_face())["id"])


@row
def face(rows):
    return rows.exhibit.faces.get()


def upload(rows):
    return {"file": SimpleUploadedFile("wall.jpg", photos.no_face())}


def fail_search(rows):
    Job.objects.filter(pk=rows.exhibit.job_id).update(state="failed")


ADDRESSES = [
    Address("api-exhibits", "GET", VIEWER, ["case"]),
    Address("api-exhibits", "POST", EXAMINER, ["case"], upload, "multipart"),
    Address("api-exhibit", "GET", VIEWER, ["exhibit"]),
    Address("api-exhibit-retry", "POST", EXAMINER, ["exhibit"], before=fail_search),
    Address("api-original", "GET", VIEWER, ["exhibit"]),
    Address("api-preview", "GET", VIEWER, ["exhibit"]),
    Address("api-crop", "GET", VIEWER, ["face"]),
]
