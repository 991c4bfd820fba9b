"""Links for people who have no account."""

import json
import struct
from datetime import timedelta

import numpy as np
import pytest
from django.core.cache import cache
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import Image
from rest_framework.test import APIClient

from frweb.audit.models import Entry
from frweb.cases.models import Case, Membership
from frweb.cases.services import change_case
from frweb.evidence.models import Exhibit, Face
from frweb.recoveries.models import Recovery
from frweb.sharing import visits
from frweb.sharing.models import Link, WrongPassword
from tests.web import photos, viewing

FILES = (visits.MODEL, visits.DOWNLOAD, "frontal.png")
SECRETS = ("Harbour", "suspect-jones", "CameraOwner", "Inspector", "owner")


@pytest.fixture
def recovery(owner, upload):
    exif = Image.Exif()
    exif[0x013B] = "CameraOwner"
    photo = photos.encode(np.zeros((240, 240, 3), np.uint8), exif=exif)
    exhibit = Exhibit.objects.get(pk=upload(photo, "suspect-jones.jpg").json()["id"])
    box = {"x": 118, "y": 119, "size": 95, "roll": 0, "crop_box": [0, 0, 9, 9]}
    face = Face.objects.create(exhibit=exhibit, number=1, score=1, crop=exhibit.preview, **box)
    return viewing.finished(owner.user, face)


class Visitor:
    def __init__(self, url):
        self.page, _, self.token = url.removeprefix("http://testserver").partition("#")
        self.client, self.bearer = APIClient(enforce_csrf_checks=True), ""

    def open(self, password="", **environment):
        body = {"token": self.token, "password": password}
        reply = self.client.post(f"/api{self.page}", body, "json", **environment)
        self.bearer = reply.json().get("bearer", self.bearer)
        return reply

    def get(self, name):
        return self.client.get(f"/api{self.page}{name}", headers={"Authorization": f"Bearer {self.bearer}"})


@pytest.fixture
def make(owner, recovery):
    return lambda **options: owner.post(f"/api/recoveries/{recovery.id}/share-links/", options, "json")


@pytest.fixture
def share(make):
    return lambda **options: Visitor(make(**options).json()["url"])


def test_a_link_shows_the_face_and_nothing_else(owner, recovery, share):
    visitor = share(recipient="Inspector")
    replies = [owner.get(visitor.page), visitor.open(), visitor.get("face.glb"), visitor.get("left.png")]
    exhibit = Exhibit.objects.get()
    secrets = [*SECRETS, *map(str, (recovery.id, recovery.case_id, exhibit.id, exhibit.original.sha256))]
    contents = [reply.getvalue() for reply in replies]
    for reply, content in zip(replies, contents, strict=True):
        assert (reply.status_code, reply["Referrer-Policy"], list(reply.cookies)) == (200, "no-referrer", [])
        assert "noindex" in reply["X-Robots-Tag"]
        assert [each for each in secrets if each.encode() in content + reply.serialize_headers()] == []
    model = contents[2]
    tree = json.loads(model[20:][: struct.unpack_from("<I", model, 12)[0]])
    assert (len(model) <= 3_000_000, len(tree["images"]), b"Exif\0" in model) == (True, 2, False)
    for name in (visits.DOWNLOAD, "restored.png", "result.json"):
        assert visitor.get(name).status_code == 404
    assert Link.objects.get().expires_at - timezone.now() == pytest.approx(
        timedelta(days=7), abs=timedelta(hours=1)
    )


def test_visits_and_downloads_are_logged_and_no_secret_is_kept(share):
    visitor = share(allows_download=True, password="a long secret")
    for address in ("192.0.2.1", "192.0.2.2"):
        visitor.open("a long secret", REMOTE_ADDR=address)
    assert "attachment" in visitor.get(visits.DOWNLOAD)["Content-Disposition"]
    logged = Entry.objects.filter(action__startswith="share.").order_by("number")
    assert [(each.action, each.facts.get("address")) for each in logged] == [
        ("share.made", None),
        ("share.viewed", "192.0.2.1"),
        ("share.viewed", "192.0.2.2"),
        ("share.downloaded", "127.0.0.1"),
    ]
    kept = str([*Link.objects.values(), *Entry.objects.values()])
    assert (visitor.token in kept, "a long secret" in kept, Link.objects.get().visits) == (False, False, 2)


def test_only_the_right_token_or_a_fresh_pass_of_this_link_opens_it(share, monkeypatch):
    visitor, other = share(), share()
    assert visitor.get("face.glb").status_code == 404
    other.open()
    visitor.bearer = other.bearer
    assert visitor.get("face.glb").status_code == 404
    visitor.token = other.token
    assert visitor.open().status_code == 404
    assert other.get("face.glb").status_code == 200
    monkeypatch.setattr(visits, "PASS_LASTS", timedelta(seconds=-1))
    assert other.get("face.glb").status_code == 404


ENDINGS = {
    "expired": lambda owner: Link.objects.update(expires_at=timezone.now()),
    "revoked": lambda owner: owner.delete(f"/api/share-links/{Link.objects.get().id}/"),
    "withdrawn": lambda owner: Exhibit.objects.update(withdrawn_at=timezone.now(), withdrawn_by=owner.user),
    "closed": lambda owner: Case.objects.update(status="closed"),
    "demoted": lambda owner: Membership.objects.update(role="viewer"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_link_that_has_ended_serves_no_file_even_to_an_open_page(owner, case, share, ending):
    visitor = share(allows_download=True)
    visitor.open()
    assert [visitor.get(name).status_code for name in FILES] == [200] * 3
    ENDINGS[ending](owner)
    for reply in (visitor.open(), *map(visitor.get, FILES)):
        assert (reply.status_code, reply.json()) == (404, {"detail": visits.DEAD})
    assert visitor.client.get(visitor.page).status_code == 404
    state = owner.get(f"/api/cases/{case.id}/share-links/").json()["results"][0]["state"]
    assert state == (ending if ending in ("expired", "revoked") else "suspended")


def test_a_face_that_failed_or_was_withdrawn_cannot_be_shared(owner, make):
    ENDINGS["withdrawn"](owner)
    assert "withdrawn" in make().json()["detail"]
    Recovery.objects.update(summary=None)
    assert "no result" in make().json()["detail"]


def test_the_limit_on_passwords_cannot_be_dodged(share):
    visitor = share(password="a long secret")
    assert (visitor.open().status_code, WrongPassword.objects.count()) == (403, 0)
    for round_number in range(4):
        for number in range(5):
            assert visitor.open("a long secret").status_code == 200  # which clears nobody's count
            visitor.client = APIClient()
            assert visitor.open("guess", REMOTE_ADDR=f"192.0.2.{number}").status_code == 403
            cache.clear()
        assert visitor.open("a long secret").status_code == (429 if round_number < 3 else 404)
        WrongPassword.objects.update(created_at=F("created_at") - visits.PAUSE)
    assert visitor.get("face.glb").status_code == 404
    assert Entry.objects.filter(action="share.refused").first().text.endswith("which locked it")


def test_tries_at_the_same_moment_count_too(share, monkeypatch):
    visitor, replies = share(password="a long secret"), []

    def check_while_another_arrives(password, hashed):
        replies.append(visitor.open("guess").status_code)
        return False

    monkeypatch.setattr(visits, "check_password", check_while_another_arrives)
    visitor.open("guess")
    assert replies == [429, 403, 403, 403, 403]


def test_a_flood_of_visits_is_refused(share, monkeypatch):
    monkeypatch.setattr(visits, "REQUESTS_A_MINUTE", 2)
    monkeypatch.setattr(visits.rates, "WINDOW_SECONDS", 10**9)  # so that the minute cannot end here
    visitor = share()
    assert [visitor.open().status_code for _ in range(3)] == [200, 200, 429]


def test_only_the_chosen_site_may_embed_it(client, make, share):
    plain, embedded = (
        client.get(each.page) for each in (share(), share(embedding_site="https://Example.org/"))
    )
    assert "frame-ancestors 'none'" in plain["Content-Security-Policy"]
    assert "frame-ancestors https://example.org" in embedded["Content-Security-Policy"].split("; ")
    assert (plain["X-Frame-Options"], embedded.get("X-Frame-Options")) == ("DENY", None)
    for site in ("*", "https://*.org", "https://a.org; script-src *", "http://a.org", "https://a.org/b"):
        assert make(embedding_site=site).status_code == 400
    for options in ({"days": 0}, {"days": 91}, {"password": "short"}, {"pasword": "a long secret"}):
        assert make(**options).status_code == 400


def test_the_list_takes_no_more_queries_for_more_links(owner, case, make):
    def count():
        with CaptureQueriesContext(connection) as queries:
            assert "Live" in owner.get(f"/cases/{case.id}/links/").text
        return len(queries)

    assert make().json()["is_local"]
    few = count()
    for _ in range(3):
        make()
    assert count() == few


def test_closing_a_case_ends_its_links_for_good_and_they_can_still_be_revoked(owner, case, share):
    visitor = share()
    change_case(owner.user, case, {"status": "closed"}, {})
    change_case(owner.user, case, {"status": "open"}, {})
    assert (visitor.open().status_code, share().open().status_code) == (404, 200)
    change_case(owner.user, case, {"status": "closed"}, {})
    link = Link.objects.first()
    assert owner.delete(f"/api/share-links/{link.id}/").status_code == 204
    assert Link.objects.get(pk=link.pk).revoked_at is not None
