from pathlib import PurePath
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import own_membership
from frweb.core.results import page_context
from frweb.recoveries import selectors
from frweb.recoveries.models import STAGES


def recovery_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    recovery = get_object_or_404(selectors.recoveries(user), pk=pk)
    context = {"recovery": recovery, "face": recovery.face, "exhibit": recovery.face.exhibit}
    if recovery.summary is None:
        waiting = {"stages": STAGES.values(), "membership": own_membership(user, recovery.case)}
        return render(request, "recoveries/progress.html", context | waiting)
    file_stem = f"{PurePath(recovery.face.exhibit.name).stem}-face{recovery.face.number}"
    result = page_context(recovery.summary, file_stem, recovery.address_of)
    return render(request, "recoveries/result.html", context | result)
