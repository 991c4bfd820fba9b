"""Rows as version 0.1 stored them, after the migrations. It is one test, since migrating back is slow."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.web import photos
from tests.web.evidence import post, read
from tests.web.running import PASSWORD

FIRST = [(app, "0001_initial") for app in ("recoveries", "evidence", "cases", "accounts")]
STROKES = [{"kind": "hidden", "width": 4, "points": [[205, 145], [245, 147]]}]


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_what_the_first_release_stored_opens_whole(client, owner, case, examine, finish, work, portrait):
    covered = portrait[:256, :384].copy()
    covered[122:178, 184:264] = (70, 130, 200)
    exhibit = examine(photos.encode(covered))
    inputs = [{"face": exhibit["faces"][0]["id"], "scribbles": STROKES}]
    recovery = finish(post(owner, f"cases/{case.id}/recoveries", inputs=inputs))
    exhibit = read(owner, exhibit)

    executor = MigrationExecutor(connection)
    try:
        executor.migrate([*FIRST, ("audit", None)])
        old = executor.loader.project_state(FIRST).apps
        old.get_model("cases.Case").objects.update(title="Café")
    finally:
        MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())

    client.post("/accounts/login/", {"login": "owner", "password": PASSWORD})
    check_the_case_has_a_reference_and_a_log(client, case)
    check_the_photo_has_no_status_guessed(owner, case, exhibit, work)
    assert owner.get(f"/api/recoveries/{recovery['id']}/").json() == recovery
    assert "grown from scribbles" in owner.get(recovery["page"]).text
    assert "Use the files and scribbles of recovery 1" in owner.get(recovery["page"] + "adjust/").text


def check_the_case_has_a_reference_and_a_log(client, case):
    (found,) = client.get("/api/cases/?q=cafe").json()["results"]
    assert (found["title"], found["status"], len(found["reference"])) == ("Café", "open", 11)
    client.patch(f"/api/cases/{case.id}/", {"notes": "New"}, "application/json")
    verdict = client.get(f"/api/cases/{case.id}/log/check/").json()
    assert (verdict["intact"], verdict["length"]) == (True, 2)


def check_the_photo_has_no_status_guessed(owner, case, exhibit, work):
    migrated = read(owner, exhibit)
    assert (migrated["status"], migrated["working_sha256"]) == ("unstated", exhibit["sha256"])
    assert "Measure its quality" in owner.get(case.get_absolute_url()).text
    post(owner, f"faces/{exhibit['faces'][0]['id']}/measure")
    work()
    assert read(owner, exhibit)["faces"] == exhibit["faces"]
