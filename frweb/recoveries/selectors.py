from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Prefetch, QuerySet

from frweb.accounts.models import User
from frweb.cases.selectors import cases
from frweb.evidence.models import Exhibit
from frweb.evidence.selectors import faces
from frweb.recoveries.models import Input, Output, Recovery, Sidecar


def recoveries(user: User) -> QuerySet[Recovery]:
    inputs = Prefetch("inputs", Input.objects.select_related("face__exhibit", "mask", "landmarks"))
    visible = Recovery.objects.filter(case__in=cases(user))
    return visible.select_related("job", "requested_by", "model").prefetch_related(inputs)


def recoveries_by_face(user: User, exhibits: Iterable[Exhibit]) -> dict[UUID, list[Recovery]]:
    """Every recovery that each face of these exhibits has fed, the newest first."""
    fed = Input.objects.filter(face__exhibit__in=list(exhibits))
    found = defaultdict(list)
    for recovery in recoveries(user).filter(pk__in=fed.values("recovery")).defer("summary"):
        for each in recovery.inputs.all():
            found[each.face_id].append(recovery)
    return found


def outputs(user: User) -> QuerySet[Output]:
    return Output.objects.filter(recovery__in=recoveries(user)).select_related("file")


def sidecars(user: User) -> QuerySet[Sidecar]:
    return Sidecar.objects.filter(face__in=faces(user)).select_related("file", "uploaded_by")
