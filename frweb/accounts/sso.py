"""The pages of single sign-on: going to the provider, and what happens on the way back."""

import time
from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.account.utils import get_next_redirect_url
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from requests import RequestException

from frweb.accounts import identities, oidc, selectors, sessions
from frweb.accounts.authentication import user_of
from frweb.accounts.identities import Identity, TurnedAwayError
from frweb.core.errors import RefusedError

CLOCK_SKEW_SECONDS = 60
START_AGAIN = "This login took over ten minutes, was begun in another browser, or is over. Start again."


@login_not_required
@require_POST
def log_in(request: HttpRequest) -> HttpResponse:
    return go_to_provider(request, {"purpose": "log in"})


@require_POST
@reauthentication_required
def link(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        return redirect("mfa_index")
    return go_to_provider(request, {"purpose": "link", "user": str(request.user.pk)})


@require_POST
@reauthentication_required
def unlink(request: HttpRequest) -> HttpResponse:
    try:
        identities.unlink(user_of(request))
    except RefusedError as error:
        messages.error(request, str(error))
    return redirect("mfa_index")


def confirm(request: HttpRequest) -> HttpResponse:
    """What stands for typing the password again, for those who have none."""
    if not settings.OIDC:
        return redirect("mfa_index")
    if request.method == "POST":
        return go_to_provider(request, {"purpose": "confirm", "user": str(request.user.pk)})
    return render(request, "accounts/sso_confirm.html", {"name": settings.OIDC.name})


def go_to_provider(request: HttpRequest, errand: dict[str, str]) -> HttpResponse:
    provider = oidc.provider(request)
    if too_many := ratelimit.consume_or_429(request, action="login"):
        return too_many
    # Whoever is logged in at the provider in this browser may be someone else.
    asking = {} if errand["purpose"] == "log in" else {"prompt": "login", "max_age": "0"}
    errand = errand | {"asked_at": str(time.time())}
    try:
        sent = provider.redirect(request, "login", get_next_redirect_url(request), errand, auth_params=asking)
    except (RequestException, OAuth2Error) as error:
        return _failed(request, error)
    # A redirect after a form would need the provider, and each site that it passes on to, in form-action.
    response = render(request, "accounts/sso_leaving.html", {"name": provider.name, "address": sent.url})
    response["Refresh"] = f"0; url={sent.url}"
    return response


@login_not_required
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    handshake = oidc.provider(request).get_oauth2_adapter(request)
    try:
        return OAuth2CallbackView.adapter_view(handshake)(request)
    except (RequestException, OAuth2Error) as error:
        return _failed(request, error)


class Adapter(DefaultSocialAccountAdapter):
    """Takes over once allauth has checked the provider's answer, so allauth signs up and links nobody."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        try:
            _check_is_fresh(sociallogin.auth_time, sociallogin.state["data"])
            response = _finish(request, sociallogin.identity, sociallogin.state)
        except TurnedAwayError as error:
            facts = sociallogin.identity.facts
            sessions.record_refusal(request, error.person, f"single sign-on, but {error.cause}", **facts)
            response = _refusal(request, str(error), 403)
        raise ImmediateHttpResponse(response)

    def on_authentication_error(
        self, request: HttpRequest, *_: object, exception: Exception | None, extra_context: dict, **__: object
    ) -> None:
        if request.GET.get("error") == "access_denied":
            sessions.record_refusal_once(request, None, "the provider denied it")
            response = _refusal(request, "The login was cancelled, or the provider did not allow it.", 403)
        elif "state" not in extra_context:
            response = _refusal(request, START_AGAIN, 400)
        else:
            response = _failed(request, exception or f"It answered {request.GET.get('error', '')!r}.")
        raise ImmediateHttpResponse(response)


def _check_is_fresh(auth_time: object, errand: dict[str, str]) -> None:
    """A browser can drop `prompt` and `max_age`, so only the ID token proves a new login."""
    is_fresh = (
        isinstance(auth_time, int | float) and auth_time >= float(errand["asked_at"]) - CLOCK_SKEW_SECONDS
    )
    if errand["purpose"] != "log in" and not is_fresh:
        advice = "The provider did not say that you have just logged in. Log out there, and try again."
        raise TurnedAwayError("the provider gave no new auth_time", advice)


def _finish(request: HttpRequest, identity: Identity, state: dict[str, Any]) -> HttpResponse:
    identities.require_group(identity)
    errand, then = state["data"], state.get("next")
    if errand["purpose"] == "log in":
        return sessions.start(request, identities.account_of(identity), "single sign-on", then)
    if errand["purpose"] == "redeem":
        person = identities.redeem(identity, errand["user"], errand["token"])
        return sessions.start(request, person, "a one-time link and single sign-on")
    if errand["user"] != str(request.user.pk):
        return _refusal(request, START_AGAIN, 400)
    user = user_of(request)
    if errand["purpose"] == "link":
        identities.link(identity, user)
        messages.success(request, f"You can now log in with {selectors.single_sign_on().name}.")
        return redirect("mfa_index")
    if identity.owner() != user:
        advice = f"{identity.login_name} is not the person who is logged in here."
        raise TurnedAwayError("as someone else", advice, user)
    if not selectors.has_second_factor(user):  # they confirm with a code
        sessions.confirm(request)
    return redirect(then or "mfa_index")


def _failed(request: HttpRequest, cause: Exception | str) -> HttpResponse:
    sessions.record_refusal_once(request, None, "single sign-on failed", error=str(cause)[:300])
    advice = "The provider cannot be reached, or its answer cannot be used. The site log has the cause."
    return _refusal(request, advice, 502)


def _refusal(request: HttpRequest, advice: str, status: int) -> HttpResponse:
    return render(request, "accounts/sso_refused.html", {"advice": advice}, status=status)
