import pytest

from frweb.cases.models import Membership
from tests.web.reporting.reading import ask


@pytest.fixture
def make(owner, case, work):
    """Returns the record of a finished report."""

    def make(with_bundle=False, **fields):
        reply = ask(owner, case, with_bundle=with_bundle, **fields)
        assert reply.status_code == 202, reply.text
        work()
        report = owner.get(f"/api/reports/{reply.json()['id']}/").json()
        assert report["job"]["state"] == "done", report["job"]
        return report

    return make


@pytest.fixture
def member(case, log_in):
    def member(name, role="examiner"):
        client = log_in(name)
        Membership.objects.create(case=case, user=client.user, role=role)
        return client

    return member
