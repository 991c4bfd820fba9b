from types import SimpleNamespace

import pytest

from frweb.cases.models import Membership
from tests.web.team.working import add_photo


@pytest.fixture
def team(owner, case, log_in):
    """The owner; eve, an examiner; ann, bo and cy, annotators; vic, a viewer; and one face."""
    roles = {"eve": "examiner", "ann": "annotator", "bo": "annotator", "cy": "annotator", "vic": "viewer"}
    clients = {name: log_in(name) for name in roles}
    for name, role in roles.items():
        Membership.objects.create(case=case, user=clients[name].user, role=role)
    return SimpleNamespace(owner=owner, case=case, face=add_photo(case)[0], **clients)
