from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest
from django.urls import reverse

from frweb.accounts import services
from frweb.accounts.models import User
from frweb.audit.services import record


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("home")

    def set_password(self, user: User, password: str) -> None:
        services.set_password(user, user, password, "Changed their password")

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        services.record_event(user, "logged_in", user, "Logged in", address=self.get_client_ip(request))

    def logout(self, request: HttpRequest) -> None:
        if isinstance(user := request.user, User):
            services.record_event(user, "logged_out", user, "Logged out")
        super().logout(request)

    def authentication_failed(self, request: HttpRequest, **credentials: str) -> None:
        # An unknown name is left out, since it is often a password in the wrong box.
        person = User.objects.filter(username__iexact=credentials.get("username", "")).first()
        text = f"Refused a login as {person or 'an unknown user'}"
        subject_id = person.id if person else None
        record(None, "account.login_refused", None, subject_id, text, address=self.get_client_ip(request))
