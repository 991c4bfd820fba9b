"""A case and its users as version 0.1 stored them, after the migrations."""

import pytest
from django.contrib.auth.hashers import make_password
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.web.running import PASSWORD


@pytest.mark.django_db(transaction=True)
def test_an_old_case_gets_a_reference_and_a_log(client):
    first = [("accounts", "0001_initial"), ("cases", "0001_initial")]
    executor = MigrationExecutor(connection)
    executor.migrate([*first, ("audit", None)])
    try:
        old = executor.loader.project_state(first).apps
        user = old.get_model("accounts.User").objects.create(username="ada", password=make_password(PASSWORD))
        case = old.get_model("cases.Case").objects.create(title="Café", created_by=user)
        old.get_model("cases.Membership").objects.create(case=case, user=user, role="owner")
    finally:
        MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())

    client.post("/accounts/login/", {"login": "ada", "password": PASSWORD})
    (found,) = client.get("/api/cases/?q=cafe").json()["results"]
    assert (found["title"], found["status"], len(found["reference"])) == ("Café", "open", 11)
    client.patch(f"/api/cases/{case.id}/", {"notes": "New"}, "application/json")
    verdict = client.get(f"/api/cases/{case.id}/log/check/").json()
    assert (verdict["intact"], verdict["length"]) == (True, 2)
