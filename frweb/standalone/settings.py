import secrets
from pathlib import Path

from frweb.core.settings import *  # noqa: F403

SECRET_KEY = secrets.token_urlsafe()  # Django wants one, though nothing here is signed
ROOT_URLCONF = "frweb.standalone.urls"
INSTALLED_APPS = ["frweb.standalone", "frweb.core", "django.contrib.staticfiles"]
RESULT_FOLDERS: list[Path] = []  # set by `frweb view`
