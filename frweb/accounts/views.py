import re
from collections.abc import Callable
from uuid import UUID

from allauth.account.views import LoginView
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordResetConfirmView
from django.db import transaction
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from frweb.accounts import services
from frweb.accounts.authentication import user_of
from frweb.accounts.forms import ChoosePasswordForm, NameForm, NewUserForm, SetupForm
from frweb.accounts.models import User
from frweb.core.errors import RefusedError
from frweb.core.paging import page_of

UserAction = Callable[[HttpRequest, UUID], HttpResponse]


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
        services.record_event(administrator, "created", administrator, "Became the first administrator")
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


class Login(LoginView):
    def get_context_data(self, **kwargs: object) -> dict[str, object]:
        return {**super().get_context_data(**kwargs), "needs_setup": services.needs_setup()}


class ChoosePassword(PasswordResetConfirmView):
    form_class = ChoosePasswordForm
    token_generator = services.link_tokens
    post_reset_login = True
    success_url = reverse_lazy("home")

    def get_template_names(self) -> list[str]:
        return ["accounts/choose_password.html" if self.validlink else "accounts/dead_link.html"]


def name(request: HttpRequest) -> HttpResponse:
    form = NameForm(request.POST or None, instance=user_of(request))
    if form.is_valid():
        services.set_name(user_of(request), **form.cleaned_data)
        messages.success(request, "Your name and post are saved.")
        return redirect("home")
    return render(request, "accounts/name.html", {"form": form})


def users(request: HttpRequest) -> HttpResponse:
    services.require_administrator(user_of(request))
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        return _show_link(request, form.instance.id, services.invite(user_of(request), form.instance))
    people = User.objects.order_by("-is_active", Lower("username"))
    if wanted := request.GET.get("q", "").strip():
        people = people.filter(username__iregex=re.escape(wanted))
    return render(request, "accounts/users.html", {"form": form, "page": page_of(people, request)})


def _acts_on_a_user(view: UserAction) -> UserAction:
    """A button on the page of users. It leads back there if it is refused."""

    @require_POST
    def act(request: HttpRequest, user_id: UUID) -> HttpResponse:
        try:
            return view(request, user_id)
        except RefusedError as error:
            messages.error(request, str(error))
            return redirect("users")

    return act


@_acts_on_a_user
def password_link(request: HttpRequest, user_id: UUID) -> HttpResponse:
    return _show_link(request, user_id, services.give_link(user_of(request), user_id))


@_acts_on_a_user
def reactivate(request: HttpRequest, user_id: UUID) -> HttpResponse:
    return _show_link(request, user_id, services.reactivate(user_of(request), user_id))


@_acts_on_a_user
def deactivate(request: HttpRequest, user_id: UUID) -> HttpResponse:
    services.deactivate(user_of(request), user_id)
    return redirect("users")


@_acts_on_a_user
def change_role(request: HttpRequest, user_id: UUID) -> HttpResponse:
    services.set_administrator(user_of(request), user_id, request.POST.get("administrator") == "yes")
    return redirect("home" if user_id == user_of(request).id else "users")


def _show_link(request: HttpRequest, user_id: UUID, path: str) -> HttpResponse:
    context = {"person": User.objects.get(pk=user_id), "link": request.build_absolute_uri(path)}
    return render(request, "accounts/password_link.html", context)
