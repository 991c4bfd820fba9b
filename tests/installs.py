"""Whole installs for tests that run frweb as processes. Each is a copy of one that is migrated already."""

import contextlib
import functools
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

from tests.web.running import FRWEB, PASSWORD, PATIENCE_SECONDS, running

CHECKOUT = Path(__file__).parents[1]
DATABASES = ["sqlite", "postgresql"]

_SET_UP = f"""
from django.core.management import call_command
from frweb.accounts.models import User
call_command("migrate", verbosity=0)
User.objects.create_user("admin", password={PASSWORD!r}, is_superuser=True)
"""
_ADD_USERS = """
from frweb.accounts.models import User
hashed = User.objects.get(username="admin").password
for name in {names!r}:
    User.objects.create(username=name, password=hashed)
"""


class Install:
    """A data folder and its environment. Each method takes further variables as keywords."""

    def __init__(self, folder, **environment):
        self.folder = folder
        self.environment = {"FRWEB_DATA_DIR": folder} | environment

    def serving(self, *options, port=0, **environment):
        return running("serve", "--port", str(port), *options, **self.environment | environment)

    def working(self, *options, **environment):
        words = ["worker", "--device", "cpu", *options]
        return running(*words, ready="Working on", **self.environment | environment)

    def command(self, *words, typed="", **environment):
        """Runs `frweb` to its end, and returns the completed process whatever its status."""
        return self._run([*FRWEB, *words], typed, environment)

    def python(self, code, **environment):
        """Runs code with Django set up and `tests` importable, and returns what it printed."""
        words = [sys.executable, "-c", f"import django\ndjango.setup()\n{code}"]
        done = self._run(words, "", {"DJANGO_SETTINGS_MODULE": "frweb.settings"} | environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def add_users(self, *names):
        self.python(_ADD_USERS.format(names=names))

    def sql(self, statement):
        """Commits one statement, and returns its rows."""
        with contextlib.closing(self._connect()) as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def _connect(self):
        if url := self.environment.get("DATABASE_URL"):
            import psycopg

            return psycopg.connect(url, autocommit=True)
        return sqlite3.connect(self.folder / "frweb.sqlite3", PATIENCE_SECONDS, isolation_level=None)

    def _run(self, words, typed, environment):
        return subprocess.run(
            words,
            input=typed,
            cwd=CHECKOUT,
            env=os.environ | {name: str(value) for name, value in (self.environment | environment).items()},
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            start_new_session=True,  # so that a password is read from `typed`, and not from a terminal
        )


class Installs:
    """Makes installs whose one user is the administrator `admin`."""

    def __init__(self, new_folder, start_postgresql):
        self._new_folder, self._start_postgresql = new_folder, start_postgresql
        self._original = functools.cache(self._set_up)

    def __call__(self, database="sqlite", **environment):
        original = self._original(database)
        folder = shutil.copytree(original.folder, self._new_folder(), dirs_exist_ok=True)
        if database == "postgresql":
            copied = self._start_postgresql().new_database(copy_of=original.environment["DATABASE_URL"])
            environment["DATABASE_URL"] = copied
        return Install(folder, **environment)

    def empty(self, database="sqlite", **environment):
        """One that has never been started."""
        assert database in DATABASES
        if database == "postgresql":
            environment["DATABASE_URL"] = self._start_postgresql().new_database()
        return Install(self._new_folder(), **environment)

    def _set_up(self, database):
        install = self.empty(database)
        install.python(_SET_UP)
        return install
