"""The web process's gates, and the two things that no real address does."""

import contextvars

from django.db import transaction
from django.db.models import Count
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.response import Response

from frweb import urls
from frweb.audit.models import Entry
from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.jobs import broker, services
from frweb.jobs.models import Job, WorkerProcess
from tests.site.drills.rigged.gates import go_through

written = contextvars.ContextVar("written", default="")


def put(stored, source, real=files.put):
    real(stored, source)
    written.set(stored.sha256)
    go_through(f"{stored.sha256}.written")


def wake_worker(*arguments, real=broker.wake_worker):
    go_through(f"{written.get()}.committed")
    real(*arguments)


files.put, broker.wake_worker = put, wake_worker


@api_view(["POST"])
@transaction.atomic
def enqueue(request):
    return Response(services.enqueue("drill", **request.data).id)


@api_view(["GET"])
def ledger(request):
    results = Entry.objects.filter(action__in=["drill.finished", "recovery.finished"]).order_by()
    return Response(
        {
            "jobs": {str(job["id"]): job for job in Job.objects.values()},
            "results": {str(key): n for key, n in results.values_list("subject_id").annotate(Count("pk"))},
            "files": {stored.key: stored.sha256 for stored in StoredFile.objects.all()},
            "workers": list(WorkerProcess.objects.values_list("pid", flat=True)),
        }
    )


handler400, handler500 = urls.handler400, urls.handler500
urlpatterns = [path("api/drill/jobs/", enqueue), path("api/drill/ledger/", ledger), *urls.urlpatterns]
