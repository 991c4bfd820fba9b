"""What the tables in addresses/ are written with. test_access.py walks them."""

import contextlib
import copy
import importlib
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.core.cache import cache
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from frweb.audit.models import Entry
from frweb.cases.models import Case

# Who may call an address. Each role in a case may also do what those before it may.
ANYONE, ANY_USER, ADMINISTRATOR = "anyone", "any user", "administrator"
ROLES = VIEWER, ANNOTATOR, EXAMINER, OWNER = "viewer", "annotator", "examiner", "owner"
VERIFIER = "verifier"  # no member, but the one to whom the row `verification` is assigned

MAKERS = {}


def row(make):
    """Registers `make(rows)`, which makes the row that every table can then use as `rows.<its name>`."""
    assert make.__name__ not in MAKERS, f"Two tables make a row named {make.__name__}"
    MAKERS[make.__name__] = make
    return make


class Rows:
    """Makes each row on first use. `case` is there from the start, as is a user named for each role.

    While a request is put together, `caller` is the member who sends it, or the owner if an outsider does.
    """

    def __init__(self, **made):
        vars(self).update(made)

    def __getattr__(self, name):
        if name not in MAKERS:
            raise AttributeError(f"No table makes a row named {name}")
        setattr(self, name, MAKERS[name](self))
        return vars(self)[name]


@dataclass(frozen=True)
class Address:
    """One method of one URL, with a request that succeeds for whoever is allowed. Each is rolled back."""

    name: str
    method: str
    least: str
    # Each is a row's name, a function of `rows` that is called for each request, or a value as it stands.
    args: Sequence = ()
    # The body, or a GET's query. It may be a function of `rows`.
    data: dict | Callable | None = None
    format: str = "json"  # or "multipart"
    # A function of `rows`, called before each request: to assign a task to `rows.caller`, say.
    before: Callable | None = None
    # Why a request that writes, or that gets a file, leaves nothing in the log.
    unlogged: str = ""
    headers: Callable | None = None  # a function of `rows`

    def __str__(self):
        return f"{self.method} {self.name}"


def tables():
    apps = sorted(path.stem for path in Path(__file__).with_name("addresses").glob("*.py"))
    return {app: importlib.import_module(f"tests.web.addresses.{app}").ADDRESSES for app in apps}


class Walk:
    """Sends requests as anonymous, a stranger, an administrator who is no member, and each role."""

    def __init__(self, clients, rows):
        self.clients, self.rows = clients, rows

    @contextlib.contextmanager
    def request(self, caller, address, imagined=False, closed=False):
        """Yields the reply, with its `query_count` and `is_logged`, then undoes what it did."""
        for name in address.args:
            if name in MAKERS:
                getattr(self.rows, name)  # made once, outside what is undone
        rows = Rows(**vars(self.rows), caller=getattr(self.rows, caller if caller in ROLES else OWNER))
        client = self.clients[caller]
        cookies = copy.deepcopy(client.cookies)
        with transaction.atomic():
            if address.before:
                address.before(rows)
            args = [argument(each, rows) for each in address.args]
            if imagined:
                args = [uuid.uuid4() if isinstance(each, uuid.UUID) else each for each in args]
            path = reverse(address.name, args=args)
            data = address.data(rows) if callable(address.data) else address.data
            options = {} if address.method == "GET" else {"format": address.format}
            if address.headers:
                options["headers"] = address.headers(rows)
            if closed:
                Case.objects.update(status="closed")
            cache.clear()  # what was just logged once must not keep this request out of the log
            logged = Entry.objects.count()
            with CaptureQueriesContext(connection) as queries:
                reply = getattr(client, address.method.lower())(path, data, **options)
            reply.query_count, reply.is_logged = len(queries), Entry.objects.count() > logged
            yield reply
            transaction.set_rollback(True)
        client.cookies = cookies
        cache.clear()

    def reply(self, *args, **options):
        with self.request(*args, **options) as reply:
            return reply


def argument(given, rows):
    if callable(given):
        given = given(rows)
    elif given in MAKERS or given in vars(rows):
        given = getattr(rows, given)
    return getattr(given, "pk", given)
