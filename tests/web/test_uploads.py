import hashlib
import tracemalloc
from datetime import timedelta

import pytest
from django.utils import timezone

from frweb.cases.models import Membership
from frweb.evidence import uploads
from frweb.evidence.models import Exhibit, Upload
from tests import clips
from tests.web import photos
from tests.web.evidence import post, refusal


@pytest.fixture
def begin(owner, case):
    def begin(size, name="door.mp4", **intake):
        reply = post(owner, f"cases/{case.id}/uploads", name=name, size=size, **intake)
        assert reply.status_code == 201, reply.text
        return f"/api/uploads/{reply.json()['id']}/"

    return begin


def put(client, address, offset, piece):
    return client.put(f"{address}?offset={offset}", piece, content_type="application/octet-stream")


def staged(settings):
    return list(settings.MEDIA_ROOT.glob("incoming/*"))


def test_a_broken_upload_resumes_and_is_added_once(owner, case, begin, settings):
    content = clips.two_people()
    address = begin(len(content), "문 é.mp4", status="known", source="Door camera")
    assert put(owner, address, 0, content[:5000]).json()["received"] == 5000
    assert "Only 5000 of" in refusal(owner.post(address + "finish/"))
    for offset in (0, 6000):
        assert "starts at byte 5000" in refusal(put(owner, address, offset, content[offset:][:100]))
    assert "from 1 to" in refusal(put(owner, address, 5000, content))

    (unfinished,) = owner.get(f"/api/cases/{case.id}/uploads/", {"name": "문 é.mp4"}).json()["results"]
    assert unfinished["pieces"] == [{"size": 5000, "sha256": hashlib.sha256(content[:5000]).hexdigest()}]
    put(owner, address, 5000, content[5000:])
    first, again = (owner.post(address + "finish/").json() for _ in range(2))
    assert first["id"] == again["id"] == str(Exhibit.objects.get().id)
    assert [first[key] for key in ("name", "kind", "status", "source")] == [
        "문 é.mp4",
        "video",
        "known",
        "Door camera",
    ]
    assert first["sha256"] == hashlib.sha256(content).hexdigest()
    assert owner.get(f"/api/exhibits/{first['id']}/original/").getvalue() == content
    assert staged(settings) == []


def test_a_video_over_the_request_limit_is_never_held_in_memory(owner, begin, work):
    clip, piece, count = clips.two_people(), bytes(4_000_000), 30
    start = clip + (8 + count * len(piece)).to_bytes(4) + b"free"
    address = begin(len(start) + count * len(piece))
    put(owner, address, 0, start)
    for number in range(count):
        assert put(owner, address, len(start) + number * len(piece), piece).status_code == 200
    tracemalloc.start()
    exhibit = owner.post(address + "finish/").json()
    work()
    reply = owner.get(f"/api/exhibits/{exhibit['id']}/frames/15/")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (exhibit["size"] > 120_000_000, reply.status_code) == (True, 200)
    assert peak < 40_000_000


def test_what_cannot_be_added_is_refused_early_and_leaves_nothing(owner, case, begin, settings):
    for size, cause in ((4 * 2**30, "4 GB"), (0, "empty")):
        assert cause in refusal(post(owner, f"cases/{case.id}/uploads", name="a.mp4", size=size))
    assert "staus" in refusal(post(owner, f"cases/{case.id}/uploads", name="a", size=1, staus="known"))
    for name, cause in (("huge.JPG", "100 MB"), ("huge.avi", "not a video"), ("huge.rec", "100 MB")):
        address = begin(100_000_001, name)
        told = refusal(put(owner, address, 0, bytes(range(256)) * 16))
        assert (cause in told, "recorder" in told) == (True, name != "huge.JPG")
        assert owner.delete(address).status_code == 204

    address = begin(5, "notes.jpg")
    put(owner, address, 0, b"Notes")
    assert "not an image" in refusal(owner.post(address + "finish/"))
    assert (Upload.objects.count(), staged(settings)) == (0, [])


def test_pieces_that_the_disk_lost_never_become_an_exhibit(owner, begin, settings):
    content = photos.one_face()
    address = begin(len(content), "a.jpg")
    put(owner, address, 0, content)
    staged(settings)[0].write_bytes(content[:-9] + bytes(9))
    assert "lost part" in refusal(owner.post(address + "finish/"))
    assert not Exhibit.objects.exists()


def test_an_upload_is_its_senders_alone_and_is_cleared_in_time(owner, case, begin, log_in, settings):
    address, colleague = begin(9), log_in("ben")
    Membership.objects.create(case=case, user=colleague.user, role="owner")
    assert put(colleague, address, 0, b"x").status_code == 404
    put(owner, address, 0, b"x")
    Upload.objects.update(created_at=timezone.now() - timedelta(days=8))
    begin(9)
    assert (owner.get(address).status_code, staged(settings)) == (404, [])


def test_a_finish_that_was_cut_short_or_raced_makes_no_second_exhibit(owner, begin, settings, monkeypatch):
    content = photos.one_face()
    address = begin(len(content), "a.jpg")
    put(owner, address, 0, content)
    with monkeypatch.context() as killed:
        killed.setattr(uploads, "remove_spent_pieces", lambda: None)
        first = owner.post(address + "finish/").json()
        Upload.objects.update(exhibit=None)
    stored = set(settings.MEDIA_ROOT.glob("??/*"))
    assert str(uploads._add_once(Upload.objects.get()).id) == first["id"]  # a request that began earlier
    assert owner.post(address + "finish/").json()["id"] == first["id"]
    assert (Exhibit.objects.count(), staged(settings)) == (1, [])
    assert set(settings.MEDIA_ROOT.glob("??/*")) == stored


def test_an_upload_whose_pieces_are_gone_says_so_at_the_next(owner, begin, settings):
    address = begin(9)
    put(owner, address, 0, b"x")
    staged(settings)[0].unlink()
    assert "lost part" in refusal(put(owner, address, 1, b"y"))
    assert put(owner, address, 0, b"x").json()["received"] == 1
