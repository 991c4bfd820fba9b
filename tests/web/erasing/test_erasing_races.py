"""On PostgreSQL, where writers do not take turns of themselves."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.http import Http404

from frweb.audit.services import record
from frweb.cases import retention
from frweb.cases.services import create_case
from frweb.core.errors import ConflictError
from frweb.examinations.models import Naming
from frweb.galleries.models import Person
from frweb.galleries.services import remove_person
from frweb.operations.erasure import cases, enrolled, persons
from frweb.operations.erasure.plans import Reason
from frweb.searches import services as searches
from tests.web.erasing.planting import ended
from tests.web.examining import add_face, candidate_for, conclude, start
from tests.web.running import wait_for

pytestmark = [
    pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time"),
    pytest.mark.django_db(transaction=True),
]


def behind(first, *others):
    """Starts the others while `first` is done but not committed. Each must wait for it. Returns futures."""

    def apart(action):
        with contextlib.closing(connection):
            return action()

    with ThreadPoolExecutor(len(others)) as pool, transaction.atomic(), connection.cursor() as cursor:
        first()
        futures = [pool.submit(apart, each) for each in others]
        count = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        wait_for(
            lambda: (
                any(each.done() for each in futures) or cursor.execute(count).fetchone()[0] == len(others)
            ),
            interval=0.02,
        )
        assert not any(each.done() for each in futures), "It did not wait"
    return futures


def test_a_hold_that_is_being_placed_stops_every_erasure(owner, case):
    user, face, other = owner.user, add_face(case), create_case(owner.user, "Other")
    ended(searches.start_comparison(user, face, add_face(other), "A link"))
    first, second = (candidate_for(user, face, name) for name in ("Ada Quill", "Bo Reed"))
    conclude(user, start(user, case, face, second.reference))
    refused = behind(
        lambda: retention.place_hold(user, case, "An appeal"),
        lambda: cases.erase(user, case, Reason.ORDER, case.reference),
        lambda: cases.erase(user, other, Reason.ORDER, other.reference),
        lambda: persons.erase(user, face, Reason.ORDER, case.reference),
        lambda: retention.erase_entry(user, case, 1, "A name"),
        lambda: enrolled.erase(user, first.person, Reason.ORDER, 1),
        lambda: remove_person(user, second.person),
    )
    assert [type(each.exception()) for each in refused] == [ConflictError] * 6
    assert (Person.objects.count(), Naming.objects.get().name, case.exhibits.count()) == (2, "Bo Reed", 3)


def test_nothing_is_added_to_a_case_that_is_being_erased(owner, case):
    user, face, elsewhere = owner.user, add_face(case), add_face(create_case(owner.user, "Other"))
    late = behind(
        lambda: cases.erase(user, case, Reason.ORDER, case.reference),
        lambda: retention.place_hold(user, case, "Too late"),
        lambda: record(user, "exhibit.viewed", case.id, text="Viewed a.png"),
        lambda: searches.start_comparison(user, elsewhere, face, "A link"),
    )
    assert [type(each.exception()) for each in late] == [Http404] * 3
    assert not elsewhere.exhibit.case.comparisons.exists()
