import uuid

from django.db import transaction

from frweb.accounts.models import User
from frweb.cases.services import require_examiner
from frweb.evidence.models import Face
from frweb.jobs import services as jobs
from frweb.jobs.models import State
from frweb.recoveries.models import RECOVER, Recovery


@transaction.atomic
def start_recovery(user: User, face: Face) -> Recovery:
    """Queue a recovery of the face, or return the one that is already under way."""
    case = face.exhibit.case
    require_examiner(user, case)
    if under_way := face.recoveries.filter(job__state__in=[State.QUEUED, State.RUNNING]).first():
        return under_way
    recovery_id = uuid.uuid4()
    job = jobs.enqueue(RECOVER, recovery=str(recovery_id))
    return Recovery.objects.create(id=recovery_id, case=case, face=face, requested_by=user, job=job)


def retry_recovery(user: User, recovery: Recovery) -> None:
    require_examiner(user, recovery.case)
    jobs.retry(recovery)
