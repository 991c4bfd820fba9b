"""Every address, as someone who should not get in. A new address fails here until it is listed."""

import io
import uuid

import numpy as np
import pytest
from django.urls import get_resolver, reverse

from frweb.cases.models import Membership
from frweb.files import services as files
from frweb.recoveries.models import Output
from tests.web import photos

PUBLIC = {"health", "setup", "choose-password", "account_login", "account_logout", "account_inactive"}
ANY_USER = {"home", "account_change_password", "api-page", "api-schema", "api-cases", "api-sample-case"}
ADMINISTRATORS = {
    "users": "GET POST",
    "password-link": "POST",
    "face-models": "GET",
    "api-models": "GET POST",
    "api-model-in-use": "PUT",
    "api-model": "DELETE",
}
EXAMINERS_PAGES = ("/combine/", "/recover/", "/adjust/")
# The name of each address in a case: the kind of row that it takes, and its methods.
IN_A_CASE = {
    "case": ("case", "GET"),
    "api-case": ("case", "GET"),
    "api-members": ("case", "GET POST"),
    "api-member": ("member", "DELETE"),
    "api-exhibits": ("case", "GET POST"),
    "api-exhibit": ("exhibit", "GET"),
    "api-exhibit-retry": ("exhibit", "POST"),
    "api-original": ("exhibit", "GET"),
    "api-preview": ("exhibit", "GET"),
    "api-crop": ("face", "GET"),
    "api-recover": ("face", "POST"),
    "api-sidecars": ("face", "POST"),
    "api-sidecar": ("sidecar", "GET"),
    "api-sidecar-original": ("sidecar", "GET"),
    "api-sidecar-preview": ("sidecar", "GET"),
    "combine": ("case", "GET"),
    "new-recovery": ("case", "GET"),
    "adjust": ("recovery", "GET"),
    "api-recoveries": ("case", "GET POST"),
    "recovery": ("recovery", "GET"),
    "api-recovery": ("recovery", "GET"),
    "api-recovery-retry": ("recovery", "POST"),
    "api-recovery-file": ("recovery", "GET"),
}


@pytest.fixture
def rows(owner, case, examine):
    exhibit = examine(photos.one_face())
    face = exhibit["faces"][0]["id"]
    recovery = owner.post(f"/api/faces/{face}/recoveries/").json()["id"]
    stored = files.write(b"glTF")
    stored.save()
    Output.objects.create(recovery_id=recovery, name="face.glb", file=stored)
    member = case.memberships.get().id
    mask = io.BytesIO(photos.encode(np.zeros((512, 512), bool), "PNG"))
    sidecar = owner.post(f"/api/faces/{face}/sidecars/", {"kind": "mask", "file": mask}).json()["id"]
    rows = {"case": case.id, "member": member, "exhibit": exhibit["id"], "face": face}
    return rows | {"recovery": recovery, "sidecar": sidecar}


def requests_for(rows):
    for name, (kind, methods) in IN_A_CASE.items():
        path = reverse(name, args=[rows[kind], "face.glb"] if name == "api-recovery-file" else [rows[kind]])
        for method in methods.split():
            yield method, path


def administrators_requests():
    for name, methods in ADMINISTRATORS.items():
        path = reverse(name, args=[uuid.uuid4()] if name in ("password-link", "api-model") else [])
        yield from ((method, path) for method in methods.split())


def names_in(patterns):
    for pattern in patterns:
        yield from names_in(pattern.url_patterns) if hasattr(pattern, "url_patterns") else [pattern.name]


def test_every_address_is_listed_here():
    assert set(names_in(get_resolver().url_patterns)) == {*PUBLIC, *ANY_USER, *ADMINISTRATORS, *IN_A_CASE}


def test_everything_needs_a_login(client, rows):
    general = [reverse(name) for name in ANY_USER]
    for method, path in [
        *requests_for(rows),
        *administrators_requests(),
        *(("GET", path) for path in general),
    ]:
        reply = client.generic(method, path)
        assert reply.status_code == 403 or reply.url.startswith("/accounts/login/"), path


def test_an_analyst_cannot_administer(owner):
    for method, path in administrators_requests():
        assert owner.generic(method, path).status_code == 403, path


def test_a_non_member_cannot_tell_that_a_case_exists(log_in, rows):
    stranger = log_in("stranger", is_superuser=True)
    imagined = {kind: uuid.uuid4() for kind in rows}
    for real, unreal in zip(requests_for(rows), requests_for(imagined), strict=True):
        reply, other = stranger.generic(*real), stranger.generic(*unreal)
        assert reply.status_code == other.status_code == 404, real
        # A page holds a CSRF token, which differs each time but not in length.
        assert reply.text == other.text if "/api/" in real[1] else len(reply.text) == len(other.text)
    assert stranger.get("/api/cases/").json()["count"] == 0
    assert "Harbour" not in stranger.get("/").text


def test_a_viewer_reads_everything_and_changes_nothing(log_in, case, rows):
    viewer = log_in("viewer")
    Membership.objects.create(case=case, user=viewer.user, role="viewer")
    for method, path in requests_for(rows):
        if method == "GET" and not path.endswith(EXAMINERS_PAGES):
            reply = viewer.get(path)
            assert reply.status_code == 200, path
            assert "no-store" in reply["Cache-Control"]
            assert "default-src 'self'" in reply["Content-Security-Policy"]
        elif path.endswith("/exhibits/"):
            assert viewer.post(path, {"file": io.BytesIO(photos.one_face())}).status_code == 403
        elif path.endswith("/members/"):
            assert viewer.post(path, {"username": "owner", "role": "owner"}, format="json").status_code == 403
        else:
            assert viewer.generic(method, path).status_code == 403, path


def test_another_host_name_is_refused(client):
    assert client.get("/healthz", headers={"Host": "rebound.example"}).status_code == 400
