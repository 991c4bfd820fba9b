"""Every address, as every kind of caller. A new one fails here until its app's table lists it."""

import pytest
from django.urls import get_resolver

from tests.web.walking import (
    ADMINISTRATOR,
    ANNOTATOR,
    ANY_USER,
    ANYONE,
    EXAMINER,
    OWNER,
    ROLES,
    VERIFIER,
    tables,
)

TABLES = tables()
ADDRESSES = [address for table in TABLES.values() for address in table]


def patterns_in(patterns):
    for pattern in patterns:
        yield from patterns_in(pattern.url_patterns) if hasattr(pattern, "url_patterns") else [pattern]


def test_every_address_and_method_is_in_a_table():
    patterns = list(patterns_in(get_resolver().url_patterns))
    assert {pattern.name for pattern in patterns} == {address.name for address in ADDRESSES}
    offered = {
        f"{method.upper()} {pattern.name}"
        for pattern in patterns
        for method in ("get", "post", "put", "patch", "delete")
        if hasattr(getattr(pattern.callback, "cls", None), method)
    }
    assert offered - {str(address) for address in ADDRESSES} == {"GET api-schema"}


@pytest.mark.parametrize("app", TABLES)
@pytest.mark.one_database
@pytest.mark.slow
def test_each_caller_gets_what_the_table_says(walk, app):
    for address in TABLES[app]:
        check_anonymous(walk, address)
        if address.least in ROLES:
            check_outsiders(walk, address)
            allowed, refused = ROLES[ROLES.index(address.least) :], ROLES[: ROLES.index(address.least)]
        elif address.least == VERIFIER:
            check_outsiders(walk, address)
            assert walk.reply(OWNER, address).status_code == 404, f"{address} lets in the owner"
            allowed, refused = [VERIFIER], []
        else:
            allowed = {ANYONE: [], ANY_USER: ["stranger"], ADMINISTRATOR: [ADMINISTRATOR]}[address.least]
            refused = ["stranger", *ROLES] if address.least == ADMINISTRATOR else []
        for caller in refused:
            assert walk.reply(caller, address).status_code == 403, f"{address} lets in the {caller}"
        if (
            address.least in (ANNOTATOR, EXAMINER)
            and address.method != "GET"
            and address.name != "api-share-link"
        ):
            assert walk.reply(OWNER, address, closed=True).status_code == 403, f"{address} in a closed case"
        for caller in allowed:
            check_allowed(walk, caller, address)


def asks_for_login(reply):
    return reply.status_code == 403 or reply.get("Location", "").startswith("/accounts/login/?next=")


def check_anonymous(walk, address):
    assert asks_for_login(walk.reply("anonymous", address)) != (address.least == ANYONE), str(address)


def check_outsiders(walk, address):
    """Not even an administrator can tell a row of another's case from one that does not exist."""
    assert walk.reply("stranger", address).status_code == 404, f"{address} as a non-member"
    real, unreal = walk.reply(ADMINISTRATOR, address), walk.reply(ADMINISTRATOR, address, imagined=True)
    assert real.status_code == unreal.status_code == 404, f"{address} as a non-member"
    # A page holds a CSRF token, which differs each time but not in length.
    is_page = "html" in real["Content-Type"]
    assert len(real.text) == len(unreal.text) if is_page else real.text == unreal.text, str(address)


def check_allowed(walk, caller, address):
    with walk.request(caller, address) as reply:
        assert reply.status_code < 400, f"{address} refuses the {caller}: {reply.text[:300]}"
        assert not asks_for_login(reply), str(address)
        assert "no-store" in reply["Cache-Control"]
        assert "default-src 'self'" in reply["Content-Security-Policy"]
        assert reply.is_logged or address.unlogged or not must_be_logged(address, reply), (
            f"{address} leaves nothing in the log, and its table gives no reason"
        )


def must_be_logged(address, reply):
    """Whatever writes, and whatever sends more than a page or a record."""
    if address.method not in ("GET", "OPTIONS"):
        return True
    is_file = "Content-Disposition" in reply or not reply["Content-Type"].startswith(
        ("text/html", "application/json")
    )
    return is_file and address.method == "GET"


def test_a_non_member_finds_the_case_in_no_list(walk):
    stranger = walk.clients[ADMINISTRATOR]
    assert stranger.get("/api/cases/").json()["count"] == 0
    assert "Harbour" not in stranger.get("/").text


def test_another_host_name_is_refused(client):
    assert client.get("/healthz", headers={"Host": "rebound.example"}).status_code == 400
