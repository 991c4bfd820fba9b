"""pytest-django loads settings before any conftest, so this keeps them off the user's own data."""

import os
import tempfile

_scratch = tempfile.TemporaryDirectory(prefix="frweb-settings-", ignore_cleanup_errors=True)
os.environ["FRWEB_DATA_DIR"] = _scratch.name
for _name in ("DATABASE_URL", "CELERY_BROKER_URL", "FRWEB_S3_BUCKET"):
    os.environ.pop(_name, None)

from frweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
CELERY_BROKER_URL = "memory://"

if os.environ.get("FRWEB_TEST_DATABASE") == "postgresql":
    DATABASES = {"default": dj_database_url.parse("postgresql://frweb@127.0.0.1/frweb")}  # noqa: F405
