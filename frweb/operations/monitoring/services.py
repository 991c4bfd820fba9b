from django.db import transaction

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit.services import record
from frweb.core.errors import RefusedError
from frweb.jobs import services as jobs
from frweb.jobs.models import CANCELLED, Job
from frweb.operations.monitoring import kinds


@transaction.atomic
def cancel(user: User, job: Job) -> None:
    require_administrator(user)
    if job.kind not in kinds.CANCELLABLE:
        raise RefusedError("This job cannot be cancelled, since that would leave its work half done.")
    if not jobs.cancel(job, f"{CANCELLED} by the administrator {user}."):
        raise RefusedError("This job has already ended.")
    record(user, "job.cancelled", None, job.id, f"Cancelled a job: {kinds.name_of(job.kind)}", kind=job.kind)
