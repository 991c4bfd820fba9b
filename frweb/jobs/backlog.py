"""Keeps one user from filling the queue."""

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from frweb.core.rates import TooManyRequests
from frweb.jobs.models import Job, State

_RETRY_SECONDS = 30


class Backlog(BaseThrottle):
    """Refuses before the view runs, so that nothing is half done and the same request can be sent again."""

    def allow_request(self, request: Request, view: object) -> bool:
        address = request.resolver_match and request.resolver_match.url_name
        if request.method == "POST" and address in settings.JOB_ADDRESSES:
            most = settings.MAX_WAITING_JOBS
            if Job.objects.filter(state=State.QUEUED, requester=request.user.pk)[most - 1 :].exists():
                raise TooManyRequests(_RETRY_SECONDS, f"You have {most:,} jobs waiting, which is the limit.")
        return True
