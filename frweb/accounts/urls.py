from allauth.account import views as allauth
from django.contrib.auth.decorators import login_not_required
from django.urls import path

from frweb.accounts import views

urlpatterns = [
    path("setup/<token>/", views.setup, name="setup"),
    path("accounts/login/", views.Login.as_view(), name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/inactive/", login_not_required(allauth.account_inactive), name="account_inactive"),
    path("accounts/name/", views.name, name="account-name"),
    path("accounts/password/", allauth.password_change, name="account_change_password"),
    path("accounts/password/<uidb64>/<token>/", views.ChoosePassword.as_view(), name="choose-password"),
    path("users/", views.users, name="users"),
    path("users/<uuid:user_id>/link/", views.password_link, name="password-link"),
    path("users/<uuid:user_id>/deactivate/", views.deactivate, name="deactivate-user"),
    path("users/<uuid:user_id>/reactivate/", views.reactivate, name="reactivate-user"),
    path("users/<uuid:user_id>/role/", views.change_role, name="user-role"),
]
