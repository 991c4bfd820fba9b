"""Starting a login, knowing how fresh it is, and logging those that are refused."""

import time

from allauth.account.adapter import get_adapter
from allauth.account.utils import perform_login
from django.contrib.auth import user_logged_in
from django.core.cache import cache
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from frweb.accounts.models import User
from frweb.audit.services import record

FRESH_SECONDS = 300
_CONFIRMED_AT, _MEANS = "confirmed_at", "login_means"


def start(request: HttpRequest, user: User, means: str, then: str | None = None) -> HttpResponse:
    """Log in other than by the password form. As there, the code of a second factor is asked for first."""
    if request.user.is_authenticated:
        get_adapter(request).logout(request)
    note_means(request, means)
    return perform_login(request, user, redirect_url=then)


def note_means(request: HttpRequest, means: str) -> None:
    request.session[_MEANS] = means


def take_means(request: HttpRequest) -> str:
    return request.session.pop(_MEANS, "")


@receiver(user_logged_in)
def confirm(request: HttpRequest, **_: object) -> None:
    request.session[_CONFIRMED_AT] = time.time()


def is_fresh(request: HttpRequest) -> bool:
    return time.time() - request.session.get(_CONFIRMED_AT, 0) < FRESH_SECONDS


def record_refusal(request: HttpRequest, person: User | None, cause: str = "", **details: str) -> None:
    # An unknown name is left out, since it is often a password in the wrong box.
    text = f"Refused a login as {person or 'an unknown user'}{f': {cause}' if cause else ''}"
    address = get_adapter(request).get_client_ip(request)
    record(
        None, "account.login_refused", None, person.id if person else None, text, address=address, **details
    )


def record_refusal_once(request: HttpRequest, person: User | None, cause: str, **details: str) -> None:
    """For refusals that no limit stops, which could otherwise flood the log."""
    key = f"refused:{get_adapter(request).get_client_ip(request)}:{person and person.pk}:{cause}"
    if cache.add(key.replace(" ", "-"), True, FRESH_SECONDS):
        record_refusal(request, person, cause, **details)
