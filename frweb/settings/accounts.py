"""Logging in. docs/operations/accounts.md lists the environment variables."""

import os

from frweb.accounts import environment

OIDC = environment.single_sign_on(os.environ)
REQUIRE_TOTP = environment.switch(os.environ, "FRWEB_REQUIRE_TOTP")

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity"]
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 3 * 24 * 3600  # the life of every one-time link
ACCOUNT_ADAPTER = "frweb.accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
# A whole unit may share one address. frweb.accounts.lockout counts for each account.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "30/m/ip"}
ACCOUNT_SESSION_REMEMBER = False
SOCIALACCOUNT_ADAPTER = "frweb.accounts.sso.Adapter"
MFA_ADAPTER = "frweb.accounts.second_factor.Adapter"
MFA_FORMS = {
    "authenticate": "frweb.accounts.second_factor.LoginCodeForm",
    "reauthenticate": "frweb.accounts.second_factor.ConfirmCodeForm",
    "activate_totp": "frweb.accounts.second_factor.SetUpForm",
}
MFA_RECOVERY_CODE_DIGITS = 10
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "frweb"
MFA_TOTP_TOLERANCE = 1  # steps of 30 seconds, for slow typing and a phone's clock
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
SESSION_COOKIE_AGE = 12 * 3600
# Cookies ignore ports, so Django's default names would clash with other sites on this computer.
SESSION_COOKIE_NAME = "frweb_session"
CSRF_COOKIE_NAME = "frweb_csrf"
