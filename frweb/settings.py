"""Settings of the workbench. docs/operations.md lists the environment variables."""

import os
from importlib.metadata import version
from urllib.parse import quote

import dj_database_url

from frweb.core import data_folder, public
from frweb.core import settings as shared
from frweb.core.settings import *  # noqa: F403

DATA_DIR = data_folder.prepare()
SECRET_KEY = data_folder.secret_key(DATA_DIR)
ROOT_URLCONF = "frweb.urls"
WSGI_APPLICATION = "frweb.wsgi.application"

INSTALLED_APPS = [
    "frweb.core",
    "frweb.accounts",
    "frweb.files",
    "frweb.audit",
    "frweb.notifications",
    "frweb.cases",
    "frweb.jobs",
    "frweb.evidence",
    "frweb.annotations",
    "frweb.reviews",
    "frweb.recoveries",
    "frweb.galleries",
    "frweb.searches",
    "frweb.examinations",
    "frweb.reports",
    "frweb.sharing",
    "frweb.workspace",
    "allauth",
    "allauth.account",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "frweb.core.public.through_the_proxy_alone",
    *shared.MIDDLEWARE,
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

EMBEDDED_DATABASE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / data_folder.DATABASE_FILE,
    # Without both WAL and IMMEDIATE, the server and the worker meet "database is locked".
    "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL", "transaction_mode": "IMMEDIATE", "timeout": 30},
}
DATABASES = {"default": dj_database_url.config() if os.environ.get("DATABASE_URL") else EMBEDDED_DATABASE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# It counts wrong passwords. At Django's 300 entries, a few pages of photos would push those counts out.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 200_000},
    }
}

# There is no MEDIA_URL: every file is served by a view that checks membership.
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

EMBEDDED_BROKER_FILE = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = (
    os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{quote(str(EMBEDDED_BROKER_FILE))}"
)
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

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
ACCOUNT_SESSION_REMEMBER = False
SESSION_COOKIE_AGE = 12 * 3600
# Cookies ignore ports, so Django's default names would clash with other sites on this computer.
SESSION_COOKIE_NAME = "frweb_session"
CSRF_COOKIE_NAME = "frweb_csrf"

PUBLIC_URL = public.parse(os.environ.get("FRWEB_PUBLIC_URL", ""))
if PUBLIC_URL:
    ALLOWED_HOSTS = [*shared.ALLOWED_HOSTS, public.host_name(PUBLIC_URL)]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    ALLAUTH_TRUSTED_PROXY_COUNT = 1  # or one user's wrong passwords would lock out all

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.SessionAuthentication",
        "frweb.accounts.authentication.LimitedBasicAuthentication",
    ],
    # LoginRequiredMiddleware does not cover these views.
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "frweb.core.api.answer_exception",
    "PAGE_SIZE": 100,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "frweb API",
    "DESCRIPTION": "Cases, photos, scans and recovered faces. A case is visible to its members alone.",
    "VERSION": version("frweb"),
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # keeps choices inline, where two fields of one name cannot clash
    "SCHEMA_PATH_PREFIX": "/api/",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
}
