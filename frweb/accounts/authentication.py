from typing import Any, cast

from allauth.account.adapter import get_adapter
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from drf_spectacular.authentication import BasicScheme
from rest_framework.authentication import BasicAuthentication
from rest_framework.exceptions import AuthenticationFailed, Throttled
from rest_framework.request import Request

from frweb.accounts.models import User


class LimitedBasicAuthentication(BasicAuthentication):
    """HTTP Basic for scripts, under the login page's limit on wrong passwords."""

    def authenticate_credentials(
        self, userid: str, password: str, request: Request | None = None
    ) -> tuple[Any, None]:
        # allauth counts no tries on a GET, so it is shown the login that this amounts to.
        login = HttpRequest()
        login.method = "POST"
        login.META = cast(Request, request).META
        try:
            user = get_adapter().authenticate(login, username=userid, password=password)
        except ValidationError as error:
            raise Throttled(detail=error.messages[0]) from error
        if user is None or not user.is_active:
            raise AuthenticationFailed("The username or password is wrong.")
        return user, None


class LimitedBasicScheme(BasicScheme):
    """Tells the OpenAPI schema about it."""

    target_class = "frweb.accounts.authentication.LimitedBasicAuthentication"


def user_of(request: HttpRequest | Request) -> User:
    """The user of a request that has passed the login check."""
    return cast(User, request.user)
