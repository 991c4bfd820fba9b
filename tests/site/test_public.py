"""Serving a unit: `frweb serve` as a process, with the requests that an HTTPS proxy would send it."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from frweb.core.errors import RefusedError
from frweb.server import public
from tests.installs import Install
from tests.web.running import FRWEB, PASSWORD, PATIENCE_SECONDS

PUBLIC_URL = "https://faces.example:8443"


class Proxy(httpx.HTTPTransport):
    """Takes what a browser sends to the public address, and passes it to the server on loopback."""

    def __init__(self, server, client_address, **options):
        super().__init__(**options)
        self.port, self.client_address = urlsplit(server.address).port, client_address

    def handle_request(self, request):
        added = {"x-forwarded-for": self.client_address, "x-forwarded-proto": "https"}
        headers = dict(request.headers) | added | {"host": request.url.host}  # nginx's $host has no port
        url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self.port)
        return super().handle_request(
            httpx.Request(request.method, url, headers=headers, stream=request.stream)
        )


def browser(server, client_address="192.0.2.1", **options):
    transport = Proxy(server, client_address, **options)
    return httpx.Client(base_url=PUBLIC_URL, transport=transport, timeout=PATIENCE_SECONDS, trust_env=False)


def submit(client, path, origin=PUBLIC_URL, **form):
    client.get(path)
    form["csrfmiddlewaretoken"] = client.cookies["frweb_csrf"]
    return client.post(path, data=form, headers={"Origin": origin})


def command(folder, *arguments, typed="", **environment):
    return subprocess.run(
        [*FRWEB, *arguments],
        input=typed,
        env=os.environ | {"FRWEB_DATA_DIR": str(folder)} | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        start_new_session=True,  # so that a password is read from `typed`, and not from a terminal
    )


@pytest.fixture(scope="module")
def folder(installs):
    install = installs()
    install.sql("DELETE FROM accounts_user")  # so that the server prints a setup link
    return install.folder


@pytest.fixture(scope="module")
def server(folder):
    with Install(folder).serving("--no-worker", FRWEB_PUBLIC_URL=PUBLIC_URL) as server:
        yield server


@pytest.fixture(scope="module")
def admin(server):
    link = server.printed(re.escape(PUBLIC_URL) + r"/setup/\S+/")
    with browser(server) as client:
        assert submit(client, link, username="admin", password1=PASSWORD, password2=PASSWORD).is_redirect
        yield client


def test_cookies_and_links_are_for_the_public_address(admin):
    assert {cookie.name: cookie.secure for cookie in admin.cookies.jar} == {
        "frweb_csrf": True,
        "frweb_session": True,
    }
    reply = admin.get(submit(admin, "/users/", username="ben").headers["Location"])
    assert f"{PUBLIC_URL}/accounts/password/" in reply.text
    assert "max-age=31536000" in reply.headers["Strict-Transport-Security"]
    assert submit(admin, "/users/", "https://faces.example", username="eve").status_code == 403
    assert admin.get("https://another.example/").status_code == 400


def test_plain_http_gets_nothing_but_the_way_in(server):
    with server.client() as direct:
        for path in ("/accounts/login/", "/api/cases/", "/static/frweb/styles.css"):
            for headers in ({}, {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "http"}):
                reply = direct.get(path, headers=headers)
                assert (reply.status_code, reply.text.split("\n")[0]) == (403, f"frweb is at {PUBLIC_URL}/")
        assert direct.get("/healthz").status_code == 200


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_only_the_proxy_is_believed(server):
    with browser(server, local_address="127.0.0.2") as elsewhere:
        assert elsewhere.get("/accounts/login/").status_code == 403


def test_wrong_passwords_count_against_the_real_client(server, admin):
    with browser(server, "192.0.2.7") as careless, browser(server, "192.0.2.8") as colleague:
        for _ in range(30):
            careless.get("/api/cases/", auth=("nobody", "wrong"))
        assert careless.get("/api/cases/", auth=("admin", PASSWORD)).status_code == 429
        assert colleague.get("/api/cases/", auth=("admin", PASSWORD)).status_code == 200
    assert admin.get("/api/log/").json()["results"][0]["details"] == {"address": "192.0.2.7"}


def test_writers_at_once_leave_one_whole_chain(admin):
    headers = {"X-CSRFToken": admin.cookies["frweb_csrf"], "Origin": PUBLIC_URL}
    case = f"/api/cases/{admin.post('/api/cases/', json={'title': 'Busy'}, headers=headers).json()['id']}/"

    def write(number):
        if number % 2:
            admin.patch(case, json={"notes": str(number)}, headers=headers).raise_for_status()
        else:
            admin.get(f"{case}log/export/").raise_for_status()
        return admin.get(f"{case}log/check/").json()["faults"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write, range(64))) == [[]] * 64
    assert admin.get(f"{case}log/check/").json()["length"] == 65


def test_reset_password_rescues_an_administrator(server, folder, admin):
    link = re.search(
        r"https://\S+/accounts/password/\S+/(?=<)",
        admin.get(submit(admin, "/users/", username="ada", is_superuser="on").headers["Location"]).text,
    )[0]
    with browser(server) as ada:
        submit(ada, ada.get(link).headers["Location"], new_password1=PASSWORD, new_password2=PASSWORD)
        assert "are: ada, admin" in command(folder, "reset-password").stderr
        assert "too common" in command(folder, "reset-password", "ada", typed="password\n" * 2).stderr
        assert ada.get("/users/").status_code == 200

        assert command(folder, "reset-password", "ADA", typed="a different phrase\n" * 2).returncode == 0
        assert ada.get("/users/").is_redirect
        assert submit(ada, "/accounts/login/", login="ada", password="a different phrase").is_redirect
    assert admin.get("/api/log/?q=reset-password").json()["count"] == 1


def test_reset_password_makes_no_folder_in_the_wrong_place(tmp_path):
    reply = command(tmp_path / "slip", "reset-password")
    assert (reply.returncode, "holds no database" in reply.stderr) == (1, True)
    assert not (tmp_path / "slip").exists()


def test_serve_refuses_another_host_without_a_public_address(tmp_path):
    reply = command(tmp_path, "serve", "--port", "0", "--host", "127.0.0.2")
    assert (reply.returncode, "plain HTTP" in reply.stderr) == (1, True)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (" HTTPS://Faces.Example:443/ ", "https://faces.example"),
        ("https://192.0.2.1:8443", "https://192.0.2.1:8443"),
        ("https://[2001:db8::1]", "https://[2001:db8::1]"),
    ],
)
def test_a_public_address_is_read_as_a_browser_writes_it(given, expected):
    assert public.parse(given) == expected


@pytest.mark.parametrize(
    "given",
    [
        "http://a.example",
        "a.example",
        "https://",
        "https://a.example/frweb",
        "https://*",
        "https://.example",
        "https://a:99999",
    ],
)
def test_a_bad_public_address_is_refused(given):
    with pytest.raises(RefusedError, match="FRWEB_PUBLIC_URL must"):
        public.parse(given)


def test_the_proxy_is_on_this_computer_unless_it_is_named():
    assert public.route("", "localhost", None) == ("127.0.0.1", None)
    assert public.route(PUBLIC_URL, "0.0.0.0", None) == ("0.0.0.0", "127.0.0.1")
    assert public.route(PUBLIC_URL, "192.0.2.1", None) == ("192.0.2.1", "192.0.2.1")
    assert public.route(PUBLIC_URL, "::", "2001:DB8:0::1") == ("::", "2001:db8::1")
    for public_url, host, proxy in [
        ("", "0.0.0.0", None),
        ("", "127.0.0.1", "127.0.0.1"),
        (PUBLIC_URL, "0.0.0.0", "*"),
    ]:
        with pytest.raises(RefusedError):
            public.route(public_url, host, proxy)
