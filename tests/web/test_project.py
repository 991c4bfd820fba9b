import io
import re
from pathlib import Path

import pytest
from django.core.management import call_command

import frweb


@pytest.mark.django_db
def test_no_migration_is_missing():
    output = io.StringIO()
    call_command("makemigrations", check=True, dry_run=True, stdout=output)
    assert "No changes" in output.getvalue()


def test_the_schema_is_valid_and_has_no_guesses():
    output = io.StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=output)
    assert "/api/faces/{id}/recoveries/" in output.getvalue()


def test_a_fault_gets_a_page_without_internals(owner, monkeypatch):
    monkeypatch.setattr("frweb.workspace.views.selectors", None)
    owner.raise_request_exception = False
    reply = owner.get("/")
    assert reply.status_code == 500
    assert "Something went wrong" in reply.text
    assert "NoneType" not in reply.text


def test_no_row_lock_blocks_foreign_keys():
    """Such a lock deadlocks on PostgreSQL with whoever holds a log and commits a row that points to it."""
    source = "".join(path.read_text("utf-8") for path in Path(frweb.__file__).parent.rglob("*.py"))
    locks = re.findall(r"select_for_update\([^)]*\)", source)
    assert locks
    assert [each for each in locks if "no_key=True" not in each] == []
