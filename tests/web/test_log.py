import csv
import io
import re
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest
from django.db import connection, transaction

from frweb.audit import hashing
from frweb.audit.models import Chain, Entry
from frweb.audit.services import record
from frweb.cases.services import create_case


@pytest.fixture
def log(owner, case):
    """The address of a log with five entries."""
    for name in ("Émile.jpg", "b.jpg", "c.jpg"):
        record(owner.user, "exhibit.added", case.id, text=f"Added {name}", size=1.50)
    record(None, "exhibit.viewed", case.id, case.id, "Viewed c.jpg")
    return f"/api/cases/{case.id}/log/"


def behind_its_back(statements):
    with connection.cursor() as cursor:
        for statement in statements.split(";"):
            cursor.execute(statement)


def exported(client, log, **query):
    return client.get(f"{log}export/", query).getvalue().decode()


def test_an_untouched_log_checks(owner, log):
    newest = owner.get(log).json()["results"][0]
    verdict = owner.get(f"{log}check/").json()
    assert verdict == {"intact": True, "length": 5, "sha256": newest["sha256"], "faults": []}


@pytest.mark.parametrize(
    ("statements", "fault"),
    [
        ("UPDATE audit_entry SET text = 'Added d.jpg' WHERE number = 3", "text of entry 3 was changed"),
        ("UPDATE audit_entry SET details = 'no JSON' WHERE number = 3", "text of entry 3 was changed"),
        ("UPDATE audit_entry SET actor_name = 'ben' WHERE number = 3", "text of entry 3 was changed"),
        ("UPDATE audit_entry SET actor_id = NULL WHERE number = 3", "Entry 3 was changed"),
        ("UPDATE audit_entry SET at = '2001-01-01 00:00:00' WHERE number = 3", "Entry 3 was changed"),
        ("UPDATE audit_entry SET action = 'exhibit.viewed' WHERE number = 3", "Entry 3 was changed"),
        (
            "UPDATE audit_entry SET salt='', actor_name='', text='', details='' WHERE number = 3",
            "3 was erased",
        ),
        ("DELETE FROM audit_entry WHERE number = 1", "Entry 1 is missing"),
        ("DELETE FROM audit_entry WHERE number = 3", "Entry 3 is missing"),
        ("DELETE FROM audit_entry WHERE number > 3", "Entries 4 to 5 are missing"),
        ("DELETE FROM audit_entry; DELETE FROM audit_chain", "whole log is missing"),
        ("DELETE FROM audit_chain", "past its recorded end"),
        (
            "UPDATE audit_entry SET number = number + 10 WHERE number IN (2, 3);"
            "UPDATE audit_entry SET number = 15 - number WHERE number > 10",
            "Entry 2 was changed or moved",
        ),
    ],
)
def test_the_check_finds_tampering(owner, case, log, statements, fault):
    behind_its_back(statements)
    verdict = owner.get(f"{log}check/").json()
    assert not verdict["intact"]
    assert fault in " ".join(verdict["faults"])
    assert owner.get(f"/cases/{case.id}/log/").status_code == 200


@pytest.mark.parametrize(("number", "fault"), [(3, "4 does not follow"), (5, "5 is not the one")])
def test_an_edit_with_a_new_hash_is_found(owner, log, number, fault):
    entry = Entry.objects.get(number=number)
    entry.action = "other"
    forged = hashing.entry_hash(entry)
    behind_its_back(f"UPDATE audit_entry SET action = 'other', sha256 = '{forged}' WHERE number = {number}")
    assert fault in owner.get(f"{log}check/").json()["faults"][0]


def test_a_noted_hash_exposes_a_rewritten_log(owner, case, log):
    noted = {"sha256": owner.get(f"{log}check/").json()["sha256"]}
    record(None, "exhibit.viewed", case.id)
    assert owner.get(f"{log}check/", noted).json()["intact"]

    behind_its_back("DELETE FROM audit_entry WHERE number > 3")
    Chain.objects.update(length=3, sha256=Entry.objects.get(number=3).sha256)
    assert owner.get(f"{log}check/").json()["intact"]
    assert "rewritten" in owner.get(f"{log}check/", noted).json()["faults"][0]


def test_code_cannot_change_an_entry(log):
    entry = Entry.objects.first()
    for change in (entry.save, entry.delete, Entry.objects.all().delete, Entry.objects.update):
        with pytest.raises(TypeError, match="append-only"):
            change()


def test_an_entry_goes_with_the_change_that_failed(owner, case, log):
    with transaction.atomic():
        record(owner.user, "exhibit.added", case.id)
        transaction.set_rollback(True)
    assert record(owner.user, "exhibit.added", case.id).number == 6
    assert owner.get(f"{log}check/").json()["intact"]


def test_erased_text_is_gone_and_the_chain_still_checks(owner, log):
    assert owner.post(f"{log}2/erase/", {}, format="json").status_code == 400
    erasure = owner.post(f"{log}2/erase/", {"reason": "Misfiled"}, format="json").json()
    assert erasure["text"] == "Erased the text of entry 2: Misfiled"
    assert "mile" not in exported(owner, log, type="jsonl")
    assert owner.get(f"{log}check/").json()["intact"]
    for number, cause in [(2, "already erased"), (6, "cannot itself be erased")]:
        assert cause in owner.post(f"{log}{number}/erase/", {"reason": "Again"}, format="json").text


def test_filters(owner, case, log):
    create_case(owner.user, "Émile elsewhere")

    def found(**query):
        numbers = [entry["number"] for entry in owner.get(log, query).json()["results"]]
        assert [
            entry.number for entry in owner.get(f"/cases/{case.id}/log/", query).context["page"]
        ] == numbers
        return numbers

    first, last = (Entry.objects.get(case_id=case.id, number=number).at.date() for number in (1, 5))
    assert found(q="éMILE added") == [2]
    assert found(q=".*") == found(action="exhib") == []
    assert found(action="exhibit") == [5, 4, 3, 2]
    assert found(action="exhibit", actor=owner.user.id) == found(action="exhibit.added") == [4, 3, 2]
    assert found(subject=case.id) == [5, 1]
    assert found(since=first, until=last) == [5, 4, 3, 2, 1]
    assert found(since=last + timedelta(1)) == found(until=first - timedelta(1)) == []
    assert "wrong format" in owner.get(log, {"since": "yesterday"}).text


def test_an_export_is_filtered_and_logged(owner, log):
    rows = list(csv.DictReader(io.StringIO(exported(owner, log, q="émile").removeprefix("\ufeff"))))
    assert [(row["number"], row["text"]) for row in rows] == [
        ("2", "Added Émile.jpg"),
        ("6", "Exported part of the log as CSV"),
    ]
    newest = owner.get(log).json()["results"][0]
    assert (newest["action"], newest["actor_name"], newest["details"]) == (
        "log.exported",
        "owner",
        {"filters": {"q": "émile"}},
    )


def test_csv_cells_stay_text(owner, case, log_in):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "007", "a;=1+1", 'a\n"=1', 'plain, "quoted"']
    for text in texts:
        record(log_in(f"-{len(texts) * texts.index(text)}").user, "note.added", case.id, text=text)
    content = exported(owner, f"/api/cases/{case.id}/log/", action="note")
    rows = list(csv.DictReader(io.StringIO(content, newline="")))
    assert [row["text"] for row in rows] == [
        *("'=1+1", "'+1", "'-1", "'@SUM(A1)", "'\t'=1", "' =1", "'007"),
        *("a;'=1+1", "a\n'\"=1", 'plain, "quoted"'),
    ]
    assert all(row["actor_name"].startswith("'-") for row in rows)


def test_the_manual_s_script_checks_an_export(owner, log, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    script = re.search(r"```python\n(import hashlib.*?)```", manual, re.DOTALL)[1]
    owner.post(f"{log}3/erase/", {"reason": "Misfiled"}, format="json")
    content = exported(owner, log, type="jsonl")
    monkeypatch.chdir(tmp_path)

    def last_hash(text):
        Path("log.jsonl").write_text(text)
        exec(script, names := {})
        return names["previous"]

    assert last_hash(content) == owner.get(f"{log}check/").json()["sha256"]
    with pytest.raises(AssertionError):
        last_hash(content.replace("c.jpg", "d.jpg"))


def test_the_timeline_folds_repeats_and_leaves_out_looking(owner, case, log):
    for number, video in ((3, "door"), (11, "door"), (5, "yard")):
        record(owner.user, "frame.taken", case.id, uuid4(), f"Took frame {number} of {video}.mp4")
    for name in ("ann", "eva"):
        record(owner.user, "task.assigned", case.id, case.id, f"Assigned a.jpg to {name}")
    for _ in range(3):
        record(owner.user, "annotation.saved", case.id, case.id, "Edited a.jpg", "/somewhere/")
    for fields in ({"title": "Quay", "notes": "A note", "tags": ["a"]}, {"status": "closed"}):
        owner.patch(f"/api/cases/{case.id}/", fields, format="json")
    days = owner.get(f"/cases/{case.id}/timeline/").context["days"]
    assert [(line.text, line.times) for _, lines in days for line in lines] == [
        ("Closed the case", 1),
        ("Changed the title, tags and notes", 1),
        ("Edited a.jpg", 3),
        ("Assigned a.jpg to eva", 1),
        ("Assigned a.jpg to ann", 1),
        ("Took frame 5 of yard.mp4", 1),
        ("Took frames 3 and 11 of door.mp4", 1),
        *((f"Added {name}.jpg", 1) for name in ("c", "b", "Émile")),
        ("Created the case", 1),
    ]
