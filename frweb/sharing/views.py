import functools
from collections.abc import Callable
from uuid import UUID

from csp.decorators import csp_replace
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import case_or_404, own_membership
from frweb.core.paging import page_of
from frweb.sharing import selectors, visits
from frweb.viewer.results import STILLS

View = Callable[..., HttpResponseBase]


def unlisted(view: View) -> View:
    @functools.wraps(view)
    def respond(*args: object, **kwargs: object) -> HttpResponseBase:
        response = view(*args, **kwargs)
        response["X-Robots-Tag"] = "noindex, nofollow, noarchive, noimageindex"
        response["Referrer-Policy"] = "no-referrer"
        return response

    return respond


@login_not_required
@require_safe
def shared(request: HttpRequest, pk: UUID) -> HttpResponseBase:
    """The same for every face, and rendered without the request, so it shows nothing of a login either."""
    if (link := visits.live_link(pk)) is None:
        return HttpResponse(render_to_string("sharing/shared.html", {"dead": visits.DEAD}), status=404)
    stills = [{"label": label, "address": f"{name}.png"} for name, (label, _) in STILLS.items()]

    def page(request: HttpRequest) -> HttpResponse:
        return HttpResponse(render_to_string("sharing/shared.html", {"link_id": pk, "stills": stills}))

    if not link.embedding_site:
        return page(request)
    return xframe_options_exempt(csp_replace({"frame-ancestors": [link.embedding_site]})(page))(request)


def case_links(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    case = case_or_404(user, pk)
    page = page_of(selectors.links(user).filter(recovery__case=case), request)
    context = {"case": case, "membership": own_membership(user, case), "page": page}
    return render(request, "sharing/case_links.html", context)
