"""What an erasure leaves in the bytes of a real data folder."""

ERASE = """
from django.conf import settings
from django.db import connection
from frweb.accounts.models import User
from frweb.jobs.models import Job
from frweb.jobs.tasks import run_job
from frweb.operations.erasure import cases, enrolled, tasks
from frweb.operations.erasure.plans import Reason
from tests.web.erasing import planting
from tests.web.galleries import make_gallery

def report():
    paths = [path for path in settings.DATA_DIR.rglob("*") if path.is_file()]
    print(any(b"zanzibar" in path.read_bytes().lower() for path in paths))

# As an earlier release would have written it.
connection.cursor().execute("PRAGMA secure_delete=OFF")
owner = User.objects.get(username="admin")
photo = planting.enrolled(make_gallery(owner), planting.PLANTED)
case = planting.full_case(owner, photo).case
report()
cases.erase(owner, case, Reason.ORDER, case.reference)
enrolled.erase(owner, photo.person, Reason.ORDER, 1)
run_job(str(Job.objects.filter(kind="finish_erasure").first().id))
report()
"""


def test_no_erased_text_can_be_read_in_sqlites_files_while_they_are_open(installs):
    assert installs("sqlite").python(ERASE).split() == ["True", "False"]


HOLD_THEN_ERASE = """
from frweb.accounts.models import User
from frweb.cases import retention
from frweb.core.errors import ConflictError
from frweb.jobs.models import Job
from frweb.jobs.tasks import run_job
from frweb.operations.erasure import cases, enrolled, tasks
from frweb.operations.erasure.plans import Reason
from django.core.files.storage import default_storage
from tests.web.erasing import planting, scanning
from tests.web.galleries import make_gallery

def report():
    print(bool(scanning.scan().holding(planting.PLANTED)), any(default_storage.bucket.objects.all()))

owner = User.objects.get(username="admin")
photo = planting.enrolled(make_gallery(owner), planting.PLANTED)
case = planting.full_case(owner, photo).case
erasures = [
    lambda: enrolled.erase(owner, photo.person, Reason.ORDER, 1),
    lambda: cases.erase(owner, case, Reason.ORDER, case.reference),
]
retention.place_hold(owner, case, "Appeal")
for erase in erasures:
    try:
        erase()
    except ConflictError:
        print("held")
report()
retention.lift_hold(owner, case, "Over")
for erase in erasures:
    erase()
for job in Job.objects.filter(kind="finish_erasure"):
    run_job(str(job.id))
report()
"""


def test_holds_and_erasure_work_on_postgresql_with_a_bucket(installs, s3):
    install = installs("postgresql", **s3.new_bucket())
    assert install.python(HOLD_THEN_ERASE).split() == ["held", "held", "True", "True", "False", "False"]
