"""What reads or writes a stored file, with the files in S3."""

import io
import random
import tracemalloc
import zipfile

import pytest
from botocore.exceptions import ReadTimeoutError
from botocore.response import StreamingBody
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from frweb.core.errors import RefusedError, StorageError
from frweb.evidence import videos
from frweb.evidence.models import Exhibit
from frweb.files import services as files
from frweb.galleries.models import Item
from frweb.jobs.models import Job
from frweb.operations.monitoring import health
from frweb.recoveries import face_models
from frweb.recoveries.models import InstalledModel
from recovery_engine.solvers.devices import HOST
from tests import clips
from tests.web import photos
from tests.web.evidence import add, post
from tests.web.face_models import another_model
from tests.web.galleries import make_gallery


@pytest.fixture(autouse=True)
def bucket(s3, settings, monkeypatch):
    def use_new():
        for name, value in (environment := s3.new_bucket()).items():
            monkeypatch.setenv(name, value)
        settings.S3_BUCKET = name = environment["FRWEB_S3_BUCKET"]
        storage = {"BACKEND": "frweb.server.bucket.BucketStorage", "OPTIONS": {"bucket_name": name}}
        settings.STORAGES = settings.STORAGES | {"default": storage}

    use_new()
    return use_new


@pytest.fixture
def break_reads(monkeypatch):
    """Makes that many reads of a download fail, after the first `after` have worked."""
    read = StreamingBody.read

    def break_reads(count, after=0):
        outcomes = iter([True] * after + [False] * count)

        def unsteady(body, amt=None):
            if not next(outcomes, True):
                raise ReadTimeoutError(endpoint_url="")
            return read(body, amt)

        monkeypatch.setattr(StreamingBody, "read", unsteady)

    return break_reads


def test_an_object_reads_as_a_file_does_and_has_no_address(break_reads):
    content, draw = random.Random(0).randbytes(6_000_000), random.Random(1)
    stored, truth = files.write(content), io.BytesIO(content)
    with files.open_unverified(stored) as source:
        tracemalloc.start()
        assert source.read(10) == truth.read(10)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        break_reads(1)  # which a second try hides
        for offset, whence in [
            (700_000, 1),
            (-5, 2),
            (9, 2),
            *((draw.randrange(2**22), 0) for _ in range(6)),
        ]:
            assert source.seek(offset, whence) == truth.seek(offset, whence)
            assert source.read(300_000) == truth.read(300_000)
        assert source.read() == truth.read()
    assert peak < 2_000_000
    assert files.read_verified(files.write(b"")).read() == b""
    with pytest.raises(ValueError, match="no address"):
        default_storage.url(stored.key)
    default_storage.delete(stored.key)
    for ask in (default_storage.open, default_storage.get_modified_time):
        with pytest.raises(FileNotFoundError):
            ask(stored.key)


def test_an_upload_in_pieces_leaves_nothing_behind(owner, case, settings):
    content = photos.one_face()
    kept, dropped = (post(owner, f"cases/{case.id}/uploads", name="a.jpg", size=len(content)) for _ in "ab")
    for upload in (kept, dropped):
        for offset, piece in [(0, content[:900]), (900, content[900:])]:
            address = f"/api/uploads/{upload.json()['id']}/?offset={offset}"
            assert owner.put(address, piece, content_type="application/octet-stream").status_code == 200
    owner.delete(f"/api/uploads/{dropped.json()['id']}/")
    assert len(default_storage.listdir("incoming")[1]) == 2
    exhibit = post(owner, f"uploads/{kept.json()['id']}/finish").json()
    assert owner.get(f"/api/exhibits/{exhibit['id']}/original/").getvalue() == content
    assert (default_storage.listdir("incoming"), settings.MEDIA_ROOT.exists()) == (([], []), False)


def test_a_break_in_the_store_never_shortens_a_video(owner, case, work, break_reads, monkeypatch):
    monkeypatch.setattr("frweb.server.bucket._BUFFER_BYTES", 512)
    monkeypatch.setattr(files, "verify", lambda stored: None)  # which would meet the break first
    added = add(owner, case, (clips.SAMPLES / "numbered.h264").read_bytes(), "door.h264")
    break_reads(10_000, after=2)
    work()
    assert Exhibit.objects.get(pk=added["id"]).frame_count is None

    break_reads(0)
    Job.objects.update(state="queued")
    work()
    video = Exhibit.objects.get(pk=added["id"])
    break_reads(10_000, after=2)
    with pytest.raises(StorageError):
        videos.look_at(video, video.frame_count - 1)
    break_reads(0)
    assert clips.number_on(videos.look_at(video, video.frame_count - 1)[0]) == video.frame_count - 1


def test_a_break_in_the_store_is_not_taken_for_a_damaged_zip(owner, work, break_reads, settings):
    settings.JOB_HEARTBEAT_SECONDS = 0  # a job waits some beats before it is put back
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("Collins/1.jpg", photos.one_face())
    batch = post(owner, f"galleries/{make_gallery(owner.user).id}/enrolments", source="Passes").json()["id"]
    owner.put(f"/api/enrolments/{batch}/archive/", packed.getvalue(), content_type="application/zip")
    assert post(owner, f"enrolments/{batch}/start").status_code < 300
    for after in range(6):
        break_reads(10_000, after)
        Job.objects.exclude(state="done").update(state="queued")
        work()
        assert not Job.objects.filter(error__contains="damaged").exists()
        assert not Item.objects.filter(outcome="rejected").exists()
    assert Job.objects.filter(attempt__gt=1).exists()


def test_an_installed_face_model_is_read_from_the_bucket(log_in):
    upload = SimpleUploadedFile("own.npz", another_model())
    listed = log_in("ada", is_superuser=True).post("/api/models/", {"file": upload}).json()
    assert face_models.load.__wrapped__(InstalledModel.objects.get().file, HOST).sha256 == listed["sha256"]


def test_a_worker_refuses_a_store_that_is_not_the_sites(db, bucket):
    files.write(b"A photo").save()
    health.require_the_sites_files()
    bucket()
    with pytest.raises(RefusedError, match="not the site's file store"):
        health.require_the_sites_files()
