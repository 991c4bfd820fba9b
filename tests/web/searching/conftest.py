import pytest

from frweb.cases.models import Membership
from frweb.searches import calibrations
from tests.web.galleries import enrol, make_gallery
from tests.web.searches import StandIn
from tests.web.team.working import add_photo, post


@pytest.fixture
def matcher(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setattr(calibrations, "site_matcher", lambda: stand_in)
    monkeypatch.setattr(calibrations, "calibration_for", lambda _: stand_in.calibration)
    return stand_in


@pytest.fixture
def gallery(owner, matcher):
    """People 1 to 8, named "Name 1" and so on."""
    made = make_gallery(owner.user)
    for person in range(1, 9):
        enrol(made, f"Name {person}", matcher.picture(person), matcher.vector(person))
    return made


@pytest.fixture
def colleague(case, log_in):
    """An examiner of the case, with no other case and no gallery."""
    client = log_in("colleague")
    Membership.objects.create(case=case, user=client.user, role="examiner")
    return client


@pytest.fixture
def face_of(case, matcher):
    def face_of(person, case=case, name="a.png", **how):
        return add_photo(case, name, content=matcher.picture(person, **how))[0]

    return face_of


@pytest.fixture
def ask(owner, case, work):
    """Starts a search or a comparison, and returns its record once the worker has had it."""

    def ask(kind, face, **more):
        reply = post(owner, f"/api/cases/{case.id}/{kind}/", face=face.id, basis="Warrant 12", **more)
        assert reply.status_code == 202, reply.text
        work()
        return owner.get(f"/api/{kind}/{reply.json()['id']}/").json()

    return ask
