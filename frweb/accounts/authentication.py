from typing import Any, cast

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from drf_spectacular.authentication import BasicScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication, BasicAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied, Throttled
from rest_framework.request import Request

from frweb.accounts import lockout, scopes, selectors, sessions, tokens
from frweb.accounts.models import Token, User
from frweb.core.errors import RefusedError

USE_A_TOKEN = "Make a token under “API tokens” in the account menu, and send it as `Authorization: Bearer`."


class TokenAuthentication(BaseAuthentication):
    """`Authorization: Bearer`. It checks the scope too, so that no view's own permissions can forget to."""

    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        if (secret := _bearer(request)) is None:
            return None
        try:
            token = tokens.use(secret)
        except RefusedError as error:
            raise AuthenticationFailed(str(error)) from error
        needed = scopes.needed((request.parser_context or {}).get("view"), str(request.method))
        if needed is None:
            raise PermissionDenied("No token may do that. Log in, and do it on the page.")
        if needed not in scopes.granted(token.scopes):
            raise PermissionDenied(f"This token lacks the scope “{needed}”. Make one that has it.")
        token.user.acting_through = f"{token.name} ({token.id})"
        return token.user, token

    def authenticate_header(self, request: Request) -> str | None:
        return None if _bearer(request) is None else 'Bearer error="invalid_token"'


def _bearer(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, Any]:
        listed = "".join(f"\n- `{name}`: {scope.meaning}" for name, scope in scopes.SCOPES.items())
        return {"type": "http", "scheme": "bearer", "description": f"An API token. Its scopes:\n{listed}"}


class LimitedBasicAuthentication(BasicAuthentication):
    """HTTP Basic for users with no second factor, under the login page's limit on wrong passwords."""

    def authenticate_credentials(
        self, userid: str, password: str, request: Request | None = None
    ) -> tuple[Any, None]:
        # allauth counts no tries on a GET, so it is shown the login that this amounts to.
        login = HttpRequest()
        login.method = "POST"
        login.META = cast(Request, request).META
        try:
            # PostgreSQL cannot even look for a name with a NUL in it.
            user = get_adapter().authenticate(login, username=userid.replace("\0", "?"), password=password)
        except ValidationError as error:
            if error.code == lockout.TOO_MANY:
                raise Throttled(detail=error.messages[0]) from error
            raise AuthenticationFailed(f"Passwords are turned off on this site. {USE_A_TOKEN}") from error
        if user is None or not user.is_active:
            raise AuthenticationFailed("The username or password is wrong.")
        if settings.REQUIRE_TOTP or selectors.has_second_factor(user):
            sessions.record_refusal_once(login, user, "a script sent a password, with no second factor")
            raise AuthenticationFailed(f"A password alone does not open this account. {USE_A_TOKEN}")
        return user, None


class LimitedBasicScheme(BasicScheme):
    """Tells the OpenAPI schema about it."""

    target_class = "frweb.accounts.authentication.LimitedBasicAuthentication"


def user_of(request: HttpRequest | Request) -> User:
    """The user of a request that has passed the login check."""
    return cast(User, request.user)
