"""Sends Schemathesis's requests through WSGI, at real rows, and undoes each one."""

import contextlib
import json
import random
import re
import sys
import traceback
from collections import Counter, defaultdict

import hypothesis
import schemathesis
from django.conf import settings
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.serializers.json import DjangoJSONEncoder
from django.core.signals import got_request_exception, request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import resolve, reverse
from drf_spectacular.generators import SchemaGenerator
from schemathesis import GenerationMode
from schemathesis.core import NOT_SET
from schemathesis.transport.serialization import Binary

from frweb.jobs.models import Job
from tests.mutating import awkward_copies, places
from tests.web.walking import ADMINISTRATOR, MAKERS, OWNER, VERIFIER, Rows, argument

JSON, FORM, CSRF = "application/json", "multipart/form-data", "a" * 32
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Fuzzer:
    def __init__(self, walk, examples, seed):
        self.walk, self.examples, self.seed = walk, examples, seed
        document = json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))
        # Or Schemathesis would make up credentials, and get no further than the login.
        document["components"].pop("securitySchemes")
        for operation in (each for path in document["paths"].values() for each in path.values()):
            operation.pop("security", None)
        self.schema = schemathesis.openapi.from_dict(document)
        self.schema.app = get_wsgi_application()
        self.labels = {f"{m.upper()} {path}" for path, methods in document["paths"].items() for m in methods}
        self.statuses = defaultdict(Counter)
        self.faults, self.queuing, self._crash = {}, set(), ""

    def __enter__(self):
        # As Django's own client does, since the test's transaction must outlive a request.
        for signal in (request_started, request_finished):
            signal.disconnect(close_old_connections)
        got_request_exception.connect(self._note_crash)
        return self

    def __exit__(self, *error):
        for signal in (request_started, request_finished):
            signal.connect(close_old_connections)
        got_request_exception.disconnect(self._note_crash)

    def fuzz(self, address):
        """The request of its table, which succeeds; then generated ones, and mixtures of the two."""
        caller = address.least if address.least in (ADMINISTRATOR, VERIFIER) else OWNER
        for name in (each for each in address.args if each in MAKERS):
            getattr(self.walk.rows, name)  # made once, outside what is undone
        rows = Rows(**vars(self.walk.rows), caller=self.walk.rows.owner)
        with _undone():
            if address.before:
                address.before(rows)
            match = resolve(reverse(address.name, args=[argument(each, rows) for each in address.args]))
            path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", match.route).replace("{pk}", "{id}")
            operation = self.schema[f"/{path}"][address.method]
            good = _good_request(operation, address, rows, match.kwargs)
            session = self.walk.clients[caller].cookies[settings.SESSION_COOKIE_NAME].value
            login = {
                "cookies": {settings.SESSION_COOKIE_NAME: session, settings.CSRF_COOKIE_NAME: CSRF},
                "headers": {"X-CSRFToken": CSRF} | (address.headers(rows) if address.headers else {}),
            }
            for request in [good, *self._others(operation, good)]:
                self._send(operation, address, request, login)

    def _others(self, operation, good):
        if not (operation.body or operation.query or _free_parts(good["path_parameters"])):
            return []
        chance = random.Random(f"{self.seed} {operation.label}")
        valid, invalid = (self._generated(operation, mode) for mode in GenerationMode)
        mixed = [_mixed(good, case, chance) for case in valid + invalid]
        awkward = [each for start in [good, *mixed[1 : len(valid)][-2:]] for each in _awkward(start)]
        return mixed + chance.sample(awkward, min(len(awkward), 3 * self.examples))

    def _generated(self, operation, mode):
        cases = []

        @hypothesis.seed(self.seed)
        @hypothesis.settings(max_examples=self.examples, suppress_health_check=list(hypothesis.HealthCheck))
        @hypothesis.given(operation.as_strategy(mode))
        def collect(case):
            cases.append(case)

        with contextlib.suppress(hypothesis.errors.Unsatisfiable):
            collect()
        return cases

    def _send(self, operation, address, request, login):
        cache.clear()
        with _undone():
            jobs = Job.objects.exclude(requester=None)
            n_jobs = jobs.count()
            status = self._call(operation, request, login).status_code
            self.statuses[operation.label][status] += 1
            if status < 300 and operation.method != "get":
                if jobs.count() > n_jobs:
                    self.queuing.add(address.name)
                if f"GET {operation.path}" in self.labels:  # what was stored must be readable
                    same_row = {"path_parameters": request["path_parameters"]}
                    self._call(self.schema[operation.path]["GET"], same_row, login)

    def _call(self, operation, request, login):
        parts = {part: request[part] for part in request.keys() - {"names"}}
        if request.get("media_type") == FORM and isinstance(request["body"], dict):
            login = login | _form(parts.pop("body"), request["names"], login["headers"])
        reply = operation.Case(**parts).call(**login, environ_base={"REMOTE_ADDR": "127.0.0.1"})
        if reply.status_code >= 500:
            self.faults.setdefault(f"{operation.label}: {self._crash}", ascii(request)[:600])
        return reply

    def _note_crash(self, **signalled):
        error = sys.exception()
        own = [each for each in traceback.extract_tb(error.__traceback__) if "/frweb/" in each.filename]
        self._crash = f"{type(error).__name__} at {own[-1].filename}:{own[-1].lineno}" if own else repr(error)


@contextlib.contextmanager
def _undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def _good_request(operation, address, rows, named):
    data = (address.data(rows) if callable(address.data) else address.data) or {}
    files = {key: Binary(each.read()) for key, each in data.items() if hasattr(each, "read")}
    names = {key: data[key].name for key in files}
    data = json.loads(json.dumps({k: v for k, v in data.items() if k not in files}, cls=DjangoJSONEncoder))
    media_type = next((body.media_type for body in operation.body), None)
    body = data | files if media_type else NOT_SET
    return {
        "path_parameters": {
            "id" if name == "pk" else name: value if isinstance(value, int) else str(value)
            for name, value in named.items()
        },
        "query": {} if media_type or address.method != "GET" else data,
        "body": b"{}" if media_type == "application/octet-stream" else body,
        "media_type": media_type,
        "names": names,
    }


def _form(body, names, headers):
    """Schemathesis would name each file itself, and a name tells a file's format."""

    def part(key, value):
        if isinstance(value, list):
            return [part(key, each) for each in value]
        return (
            SimpleUploadedFile(names.get(key, "a.jpg"), value.data)
            if isinstance(value, Binary)
            else str(value)
        )

    content = encode_multipart(BOUNDARY, {key: part(key, value) for key, value in body.items()})
    return {"data": content, "headers": headers | {"Content-Type": MULTIPART_CONTENT}}


def _names_a_row(value):
    return not isinstance(value, Binary) and bool(_UUID.search(str(value)))


def _free_parts(given):
    return {key: value for key, value in given.items() if not _names_a_row(value)}


def _mixed(good, case, chance):
    """A made-up id gets a 404, and one bad field hides the rest, so part of each request stays good."""
    request = dict(good)
    for part in ("path_parameters", "query", "body"):
        own, made = good[part], getattr(case, part)
        if isinstance(own, dict) and isinstance(made, dict):
            kept = [key for key in own if _names_a_row(own[key]) or chance.random() < 0.5]
            request[part] = (made if part == "body" else own | made) | {key: own[key] for key in kept}
        elif part == "body" and own is not NOT_SET:
            request[part] = made
    return request


def _has_surrogate(given):
    return any(isinstance(value, str) and "\ud800" in value for _, value in places(given))


def _awkward(request):
    """Schemathesis seldom reaches the ends of a database's range."""
    for part in ("path_parameters", "query", "body"):
        if isinstance(given := request[part], dict):
            is_json = part == "body" and request["media_type"] == JSON
            free = _free_parts(given) if part == "path_parameters" else given
            for changed in awkward_copies(free):
                # Only JSON can spell half of a surrogate pair.
                if isinstance(changed, dict) and (is_json or not _has_surrogate(changed)):
                    yield request | {part: given | changed}
