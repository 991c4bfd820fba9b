from uuid import UUID

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from frweb.accounts import services, tokens
from frweb.accounts.authentication import user_of
from frweb.accounts.forms import TokenForm
from frweb.accounts.models import Token
from frweb.core.errors import RefusedError
from frweb.core.paging import page_of


def own(request: HttpRequest) -> HttpResponse:
    return _list(request, user_of(request).tokens.all(), is_everyones=False)


def everyones(request: HttpRequest) -> HttpResponse:
    services.require_administrator(user_of(request))
    return _list(request, tokens.visible_to(user_of(request)), is_everyones=True)


def _list(request: HttpRequest, rows: QuerySet[Token], is_everyones: bool) -> HttpResponse:
    live_first = Case(When(revoked_at=None, expires_at__gt=timezone.now(), then=0), default=1)
    page = page_of(rows.order_by(live_first, "-created_at"), request)
    return render(request, "accounts/tokens.html", {"page": page, "is_everyones": is_everyones})


@reauthentication_required
def new(request: HttpRequest) -> HttpResponse:
    form = TokenForm(user_of(request), request.POST or None)
    if form.is_valid():
        try:
            token, secret = tokens.create(user_of(request), **form.cleaned_data)
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            return render(request, "accounts/token_made.html", {"token": token, "secret": secret})
    return render(request, "accounts/new_token.html", {"form": form})


@require_POST
def revoke(request: HttpRequest, token_id: UUID) -> HttpResponse:
    token = tokens.revoke(user_of(request), token_id)
    messages.success(request, f"“{token}” no longer works.")
    return redirect("all-tokens" if "everyones" in request.POST else "tokens")
