"""pytest-django loads settings before any conftest, so this keeps them off the user's own install."""

import os
import tempfile

_OF_AN_INSTALL = ("FRWEB_", "AWS_", "CELERY_", "DATABASE_URL")
_OF_THE_TESTS = ("FRWEB_TEST_", "FRWEB_FUZZ_", "FRWEB_CHROMIUM")

for _name in list(os.environ):
    if _name.startswith(_OF_AN_INSTALL) and not _name.startswith(_OF_THE_TESTS):
        del os.environ[_name]
_scratch = tempfile.TemporaryDirectory(prefix="frweb-settings-", ignore_cleanup_errors=True)
os.environ["FRWEB_DATA_DIR"] = _scratch.name

from frweb.server import connections  # noqa: E402
from frweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
WHITENOISE_AUTOREFRESH = True  # or each test client would list all the static files
CELERY_BROKER_URL = "memory://"

if os.environ.get("FRWEB_TEST_DATABASE") == "postgresql":
    # conftest.py adds the port of the server that it starts.
    _database = {"DATABASE_URL": "postgresql://frweb@127.0.0.1/frweb"}
    DATABASES = {"default": connections.database(_database, embedded=None)}
