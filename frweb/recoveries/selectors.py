from django.db.models import QuerySet

from frweb.accounts.models import User
from frweb.cases.selectors import cases
from frweb.recoveries.models import Output, Recovery


def recoveries(user: User) -> QuerySet[Recovery]:
    return Recovery.objects.filter(case__in=cases(user)).select_related("job", "requested_by")


def outputs(user: User) -> QuerySet[Output]:
    return Output.objects.filter(recovery__in=recoveries(user)).select_related("file")
