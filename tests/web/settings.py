"""pytest-django loads settings before any conftest, so this keeps them off the user's own data."""

import os
import tempfile

_scratch = tempfile.TemporaryDirectory(prefix="frweb-settings-", ignore_cleanup_errors=True)
os.environ["FRWEB_DATA_DIR"] = _scratch.name
os.environ.pop("DATABASE_URL", None)
os.environ.pop("CELERY_BROKER_URL", None)

from frweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
CELERY_BROKER_URL = "memory://"
