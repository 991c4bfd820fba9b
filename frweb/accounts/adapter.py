from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse

from frweb.accounts import lockout, selectors, services, sessions
from frweb.accounts.models import User

PASSWORDS_OFF = "passwords_off"


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        lockout.TOO_MANY: "Too many failed logins from your address. Try again in a minute.",
        "username_password_mismatch": "The username or password is wrong.",
        "incorrect_password": "That password is wrong.",
        PASSWORDS_OFF: "Passwords are turned off on this site. Use single sign-on.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("home")

    def set_password(self, user: User, password: str) -> None:
        services.set_password(user, user, password, "Changed their password")

    def login(self, request: HttpRequest, user: User) -> None:
        means = sessions.take_means(request)
        super().login(request, user)
        details = {"means": means, "second_factor": selectors.has_second_factor(user)}
        services.record_event(
            user, "logged_in", user, "Logged in", address=self.get_client_ip(request), **details
        )

    def logout(self, request: HttpRequest) -> None:
        if isinstance(user := request.user, User) and user.is_authenticated:
            services.record_event(user, "logged_out", user, "Logged out")
        super().logout(request)

    def authenticate(self, request: HttpRequest, **credentials: str) -> User | None:
        """Every check of a password at a login, a confirmation or by HTTP Basic comes through here."""
        if settings.OIDC and settings.OIDC.is_only_way:
            person = _named(credentials)
            if not (person and person.may_use_password):
                sessions.record_refusal_once(request, person, "passwords are turned off")
                raise self.validation_error(PASSWORDS_OFF)
        try:
            user = super().authenticate(request, **credentials)
        except ValidationError:
            sessions.record_refusal_once(request, _named(credentials), "too many wrong passwords")
            raise
        if user:
            self._try.delete()
        return user

    def pre_authenticate(self, request: HttpRequest, **credentials: str) -> None:
        super().pre_authenticate(request, **credentials)
        self._try = lockout.begin("password", credentials["username"])

    def authentication_failed(self, request: HttpRequest, **credentials: str) -> None:
        sessions.record_refusal(request, _named(credentials))

    def is_reauthentication_required(self, *, app: str, **kwargs: object) -> bool:
        """Before a change to how one logs in, which someone at an unlocked computer must not make."""
        return not sessions.is_fresh(context.request)

    def get_reauthentication_methods(self, user: User) -> list[dict[str, Any]]:
        """Only the strongest, so that a password alone never removes a second factor or makes a token."""
        if selectors.has_second_factor(user):
            address = "mfa_reauthenticate"
        elif user.may_use_password:
            address = "account_reauthenticate"
        elif selectors.identities().filter(user=user).exists():
            address = "sso-confirm"
        else:
            return []
        return [{"id": address, "description": "", "url": reverse(address)}]


def _named(credentials: dict[str, str]) -> User | None:
    return User.objects.filter(username__iexact=credentials["username"]).first()
