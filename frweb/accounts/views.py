from uuid import UUID

from allauth.account.views import LoginView
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from frweb.accounts import services
from frweb.accounts.authentication import user_of
from frweb.accounts.forms import NewUserForm, SetupForm
from frweb.accounts.models import User
from frweb.core.paging import page_of


@login_not_required
@sensitive_post_parameters()
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not services.opens_setup(token):
        return render(request, "accounts/dead_link.html", status=404)
    administrator = User(is_superuser=True, is_staff=True, username="admin")
    form = SetupForm(request.POST or None, instance=administrator)
    if form.is_valid():
        login(request, form.save())
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


class Login(LoginView):
    def get_context_data(self, **kwargs: object) -> dict[str, object]:
        return {**super().get_context_data(**kwargs), "needs_setup": services.needs_setup()}


class ChoosePassword(PasswordResetConfirmView):
    post_reset_login = True
    success_url = reverse_lazy("home")

    def get_template_names(self) -> list[str]:
        return ["accounts/choose_password.html" if self.validlink else "accounts/dead_link.html"]


def users(request: HttpRequest) -> HttpResponse:
    _require_administrator(request)
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        form.instance.set_unusable_password()
        return _show_password_link(request, form.save())
    return render(
        request, "accounts/users.html", {"form": form, "page": page_of(User.objects.all(), request)}
    )


@require_POST
def password_link(request: HttpRequest, user_id: UUID) -> HttpResponse:
    _require_administrator(request)
    return _show_password_link(request, get_object_or_404(User, pk=user_id))


def _show_password_link(request: HttpRequest, user: User) -> HttpResponse:
    link = request.build_absolute_uri(services.password_path(user))
    return render(request, "accounts/password_link.html", {"person": user, "link": link})


def _require_administrator(request: HttpRequest) -> None:
    if not user_of(request).is_superuser:
        raise PermissionDenied("Only an administrator can manage users.")
