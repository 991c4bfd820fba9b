"""The stored backups, which every release must restore. tests/site opens the stored installs."""

import pytest
from django.contrib.contenttypes.models import ContentType
from rest_framework.test import APIClient

from frweb.accounts.models import User
from frweb.audit.models import Entry
from frweb.cases.services import create_case
from frweb.galleries.models import Template
from tests import stored
from tests.web.galleries import enrol, make_gallery
from tests.web.photos import no_face


@pytest.mark.parametrize("name", stored.BACKUPS)
def test_a_stored_backup_is_restored_whole(frweb, tmp_path, name):
    answers = stored.unpack_backup(name, tmp_path / "backup")
    assert frweb("restore", tmp_path / "backup").startswith("Restored")
    assert "No problem" in frweb("verify")
    assert ContentType.objects.filter(model="discarded").exists()

    admin, client = User.objects.get(username="admin"), APIClient()
    client.force_login(admin)
    stored.check_answers(client, answers)

    # New rows follow the restored ones.
    last = Template.objects.latest("pk").pk
    assert enrol(make_gallery(admin), "New", no_face()).template.pk > last
    assert Entry.objects.filter(case_id=create_case(admin, "New").id).exists()
