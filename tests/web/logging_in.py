"""What users, their phones and their scripts do to get in."""

import base64
import contextlib
import os
import time
from unittest import mock

import requests
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor import totp
from django.test import Client

from tests.web.running import PASSWORD

AUTH_TIME = "oidc_provider_mock._storage.AuthorizationCode.get_auth_time"
KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"


def basic(password, name="owner"):
    return {"Authorization": "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()}


def act(administrator, person, action, /, **form):
    return administrator.post(f"/users/{person.id}/{action}/", form, follow=True)


def use(link, password=PASSWORD):
    client = Client()
    client.post(client.get(link).url, {"new_password1": password, "new_password2": password})
    return client


def is_in(client):
    return client.get("/api/cases/").status_code == 200


def leave_idle(client):
    """As if the login were an hour old."""
    session = client.session
    session["confirmed_at"] -= 3600
    session.save()


def code(key=KEY, steps_ahead=0):
    """What an authenticator app shows, by another implementation than the server's."""
    app = totp.TOTP(base64.b32decode(key.replace(" ", "")), 6, SHA1(), 30)
    return app.generate(time.time() + 30 * steps_ahead).decode()


def give_second_factor(user):
    """Returns the recovery codes."""
    TOTP.activate(user, KEY)
    return RecoveryCodes.activate(user).get_unused_codes()


class Provider:
    """oidc-provider-mock, which logs in whoever is named."""

    def __init__(self, issuer):
        self.issuer = issuer
        self.environment = {
            "FRWEB_OIDC_ISSUER": issuer,
            "FRWEB_OIDC_CLIENT_ID": "frweb",
            "FRWEB_OIDC_CLIENT_SECRET": "known to both",
            "FRWEB_OIDC_NAME": "Harbour ID",
        }

    def know(self, subject, **claims):
        requests.put(f"{self.issuer}/users/{subject}", json=claims, timeout=60).raise_for_status()

    def answer(self, leaving, **form):
        """The address to which it sends back a browser that comes from the page `leaving`."""
        address = leaving["Refresh"].removeprefix("0; url=")
        assert address.startswith(self.issuer)
        return requests.post(address, form, allow_redirects=False, timeout=60).headers["Location"]


@contextlib.contextmanager
def running_provider():
    import oidc_provider_mock

    with (
        mock.patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"),
        # As a provider does that has just asked for a password. The mock gives no auth_time.
        mock.patch(AUTH_TIME, side_effect=time.time),
        oidc_provider_mock.run_server_in_thread() as server,
    ):
        yield Provider(f"http://127.0.0.1:{server.server_port}")
