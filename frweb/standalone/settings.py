import secrets
from pathlib import Path

from frweb.core import settings as shared
from frweb.core.settings import *  # noqa: F403

SECRET_KEY = secrets.token_urlsafe()  # Django wants one, though nothing here is signed
ROOT_URLCONF = "frweb.standalone.urls"
INSTALLED_APPS = ["frweb.standalone", "frweb.viewer", "frweb.core", "django.contrib.staticfiles"]
# Any web page can post to a port on this computer, and notes are written to disk.
MIDDLEWARE = [*shared.MIDDLEWARE, "django.middleware.csrf.CsrfViewMiddleware"]
CSRF_COOKIE_NAME = "frweb_csrf"

# Set by `frweb view`
RESULT_FOLDERS: list[Path] = []
FACE_MODEL = None
