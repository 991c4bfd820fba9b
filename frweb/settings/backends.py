"""Where things are kept: the database, the cache, the files and the broker."""

import os
from urllib.parse import quote

import dj_database_url

from frweb.core import data_folder

DATA_DIR = data_folder.prepare()
SECRET_KEY = data_folder.secret_key(DATA_DIR)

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

if bucket := os.environ.get("FRWEB_S3_BUCKET"):
    # boto3 reads the address, the region and the keys from its own AWS_ variables.
    STORAGES = {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": bucket}},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }

EMBEDDED_BROKER_FILE = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = (
    os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{quote(str(EMBEDDED_BROKER_FILE))}"
)
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
