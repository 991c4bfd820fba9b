"""`frweb verify` on the stored case, with each kind of damage in turn."""

import contextlib
import hashlib
import os
import time
import uuid
from unittest.mock import Mock

import pytest
from django.db import connection, models

from frweb.audit.models import SITE, Chain, Entry
from frweb.cases.services import create_case
from frweb.evidence.models import Exhibit
from frweb.examinations.models import Examination, Verification
from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.galleries.models import Gallery, Photo
from frweb.operations.verifying import files as checking_files
from frweb.reports.models import Annex, Report
from tests import stored as fixtures
from tests.web.team.working import stored


@contextlib.contextmanager
def changed(row, **values):
    """Behind frweb's back, as with the database's own tools."""
    rows = models.QuerySet(type(row)).filter(pk=row.pk)
    before = rows.values(*values).get()
    rows.update(**values)
    yield
    rows.update(**before)


@contextlib.contextmanager
def deleted(*querysets):
    rows = [row for each in querysets for row in each.all()]
    for row in rows:
        models.QuerySet(type(row)).filter(pk=row.pk)._raw_delete("default")
    yield
    for row in reversed(rows):
        row.save_base(raw=True, force_insert=True)


@contextlib.contextmanager
def overwritten(path, content):
    before = path.read_bytes()
    path.unlink() if content is None else path.write_bytes(content)
    yield
    path.write_bytes(before)


@contextlib.contextmanager
def forged(file, path):
    """Other bytes, with a row that agrees."""
    with overwritten(path, b"forged"), changed(file, sha256=hashlib.sha256(b"forged").hexdigest(), size=6):
        yield


def signed_again(opinion):
    opinion.reasoning = "Another"
    return changed(opinion, reasoning="Another", sha256=opinion.content_sha256)


def test_each_kind_of_damage_is_named(frweb, tmp_path, path_of):
    fixtures.unpack_backup(fixtures.NEWEST_BACKUP, tmp_path / "backup")
    frweb("restore", tmp_path / "backup")
    exhibit, photo, annex = Exhibit.objects.get(name="pass.jpg"), Photo.objects.first(), Annex.objects.get()
    examination, verification = Examination.objects.get(), Verification.objects.exclude(sha256="").get()
    case, gallery, report = exhibit.case_id, Gallery.objects.get().id, Report.objects.get(with_bundle=True)
    original, erased = exhibit.original, Chain.objects.get(is_closed=True).case_id
    of_original = f"{original.key}, the original of exhibit {exhibit.id} in case {case},"

    def entry(log, number):
        return Entry.objects.filter(case_id=log, number=number)

    def whole_log(log):
        return Entry.objects.filter(case_id=log), Chain.objects.filter(case_id=log)

    for damage, words in [
        (
            overwritten(path_of(original), b"x" * original.size),
            f"{of_original} no longer has its recorded hash",
        ),
        (overwritten(path_of(original), None), f"{of_original} is missing"),
        (changed(original, size=1), f"{of_original} no longer has its recorded size"),
        (forged(original, path_of(original)), f"Exhibit {exhibit.id} is not as entry"),
        (forged(photo.original, path_of(photo.original)), f"Photo {photo.id} in gallery {gallery}"),
        (changed(entry(case, 3).get(), text="Other"), f"case {case}: The text of entry 3 was changed"),
        (deleted(entry(gallery, 2)), f"gallery {gallery}: Entry 2 is missing"),
        (deleted(*whole_log(gallery)), f"gallery {gallery}: The whole log is missing"),
        (changed(entry(SITE, 1).get(), actor_id=uuid.uuid4()), "site log: Entry 1 was changed"),
        (changed(entry(erased, 1).get(), action="other"), f"erased case {erased}: Entry 1 was changed"),
        (changed(Chain.objects.get(pk=erased), is_closed=False), f"{erased} is gone, and its log records no"),
        (
            changed(examination, conclusion="different"),
            f"Examination {examination.id} is not as it was signed",
        ),
        (changed(examination, signed_at=None), f"Examination {examination.id} is not as it was signed"),
        (signed_again(examination), f"Examination {examination.id} is not as entry"),
        (
            changed(verification, exposure=["Saw it"]),
            f"Verification {verification.id} is not as it was signed",
        ),
        (signed_again(verification), f"Verification {verification.id} is not as entry"),
        (deleted(Verification.objects.filter(pk=verification.pk)), "of its log records: verification.signed"),
        (forged(report.pdf, path_of(report.pdf)), f"Report {report.id} is not as entry"),
        (changed(report, bundle=None), f"Report {report.id} is not as entry"),
        (forged(annex.pdf, path_of(annex.pdf)), f"Report {annex.report_id} is not as entry"),
    ]:
        with damage:
            assert words in frweb("verify", status=1)
    assert "No problem" in frweb("verify")


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL does not allow it")
def test_a_row_that_points_to_none_is_named_and_not_backed_up(frweb, tmp_path, owner, case):
    with connection.constraint_checks_disabled(), changed(case, created_by=uuid.uuid4()):
        assert case.id.hex in frweb("verify", status=1)
        assert case.id.hex in frweb("backup", tmp_path / "backup", status=1)


def test_a_file_that_is_deleted_during_the_check_is_no_problem(db, monkeypatch, path_of):
    file = stored(b"a face")

    def pages(rows):
        page = list(rows)
        path_of(file).unlink()
        StoredFile.objects.all().delete()
        yield page

    monkeypatch.setattr(checking_files, "pages", pages)
    assert list(checking_files.faults(lambda: None)) == []


def test_only_old_strays_are_deleted_and_only_when_all_is_well(frweb, owner, path_of, settings):
    named, old, new = stored(b"named"), files.write(b"old"), files.write(b"new")
    others = [settings.MEDIA_ROOT / "incoming" / old.id.hex, path_of(old).with_name("notes.txt")]
    for path in (path_of(named), path_of(old), *others):
        path.parent.mkdir(exist_ok=True)
        path.touch()
        os.utime(path, (time.time() - 2 * 86400,) * 2)
    # This database has done no work since, so it may not be the one that wrote them.
    assert "left alone: 2" in frweb("verify", "--delete-strays")

    create_case(owner.user, "Later work")
    told = frweb("verify")
    assert ("Strays: 2 objects" in told, old.key in told, new.key in told) == (True, True, False)
    with overwritten(path_of(named), None):
        assert "None can be deleted" in frweb("verify", "--delete-strays", status=1)
    assert path_of(old).exists()
    assert "Deleted 1 object." in frweb("verify", "--delete-strays")
    assert not path_of(old).exists()
    assert all(path.exists() for path in (path_of(named), path_of(new), *others))
    assert Entry.objects.filter(case_id=SITE, action="strays.deleted").count() == 1


def test_an_object_that_could_not_be_deleted_is_deleted_later(transactional_db, path_of, monkeypatch):
    first, second = stored(b"first"), stored(b"second")
    paths = [path_of(first), path_of(second)]
    with monkeypatch.context() as patch:
        patch.setattr(os, "remove", Mock(side_effect=PermissionError))
        files.discard(first)
    files.discard_later([second.id])
    assert (StoredFile.objects.exists(), all(path.exists() for path in paths)) == (False, True)
    files.delete_discarded()
    assert not any(path.exists() for path in paths)
