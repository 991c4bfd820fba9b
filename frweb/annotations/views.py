from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from frweb.accounts.authentication import user_of
from frweb.annotations import selectors
from frweb.cases.selectors import own_membership


def annotator_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    face = get_object_or_404(selectors.annotatable_faces(user), pk=pk)
    case = face.exhibit.case
    context = {"face": face, "case": case, "membership": own_membership(user, case)}
    return render(request, "annotations/annotator.html", context)
