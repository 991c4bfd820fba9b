from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import case_or_404


def case_tasks(request: HttpRequest, pk: UUID) -> HttpResponse:
    return render(request, "reviews/tasks.html", {"case": case_or_404(user_of(request), pk)})
