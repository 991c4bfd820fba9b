from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from frweb.accounts.models import User
from frweb.accounts.selectors import has_second_factor

# What is needed to set a second factor up, or to leave.
OPEN_ADDRESSES = {
    *("mfa_activate_totp", "account_reauthenticate", "sso-confirm", "sso-callback"),
    *("account_logout", "choose-password"),
}


class RequireSecondFactor(MiddlewareMixin):
    """Under FRWEB_REQUIRE_TOTP, a login without a second factor opens nothing but its set-up."""

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if not settings.REQUIRE_TOTP or not isinstance(user := request.user, User) or has_second_factor(user):
            return None
        user.awaits_second_factor = True
        if request.resolver_match and request.resolver_match.url_name in OPEN_ADDRESSES:
            return None
        if request.path.startswith("/api/") and request.path != "/api/":
            refusal = "This site requires a second factor. Open the start page to set yours up."
            return JsonResponse({"detail": refusal}, status=403)
        return redirect("mfa_activate_totp")
