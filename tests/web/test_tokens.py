from rest_framework.test import APIClient

from frweb.accounts import tokens


def script(user, *scopes):
    return APIClient(headers={"Authorization": f"Bearer {tokens.create(user, 'Import', scopes, 30)[1]}"})


def test_a_token_reads_and_writes_within_its_scopes(owner, case):
    reader = script(owner.user, "cases:read")
    assert reader.get("/api/cases/").json()["count"] == 1
    assert reader.post("/api/cases/", {"title": "Quay"}, format="json").status_code == 403
    assert (
        script(owner.user, "cases:write").post("/api/cases/", {"title": "Quay"}, format="json").status_code
        == 201
    )
