from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frweb.accounts.authentication import user_of
from frweb.accounts.services import require_administrator
from frweb.core.paging import page_of
from frweb.jobs.selectors import workers
from frweb.operations.monitoring import health, kinds, selectors
from recovery_engine.api.settings import VERSION


def workers_page(request: HttpRequest) -> HttpResponse:
    require_administrator(user_of(request))
    listed = workers()
    context = {
        "checks": health.check_all(),
        "workers": listed,
        "queues": [(each, kinds.QUEUE_HOLDS[each.name]) for each in selectors.queues(listed)],
        "page": page_of(selectors.pending_jobs(), request, size=10),
        "recent": selectors.recent_jobs(),
        "cancellable": kinds.CANCELLABLE,
        "version": VERSION,
    }
    return render(request, "operations/workers.html", context)
