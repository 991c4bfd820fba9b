"""What SQLite's one writer rules out, and PostgreSQL allows."""

import io

import pytest
from django.db import connection

from frweb.annotations.selectors import head_of
from frweb.audit.models import Entry
from frweb.cases.models import Membership
from frweb.cases.services import change_case, create_case
from frweb.evidence.services import add_exhibit
from frweb.examinations import services as examinations
from frweb.galleries import matrix
from frweb.galleries.models import Gallery
from frweb.galleries.services import remove_person
from frweb.recoveries.services import annotated_input, start_recovery
from frweb.reviews import services as reviews
from frweb.searches import calibrations
from frweb.searches.models import SiteCalibration
from frweb.searches.services import start_comparison, start_search
from recovery_engine.settings import Settings
from tests.web import examining, photos
from tests.web.galleries import enrol, make_gallery
from tests.web.racing import race
from tests.web.searches import StandIn
from tests.web.team.working import add_photo, edit

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time"),
]
PICTURE = photos.no_face()


@pytest.fixture
def user(owner):
    return owner.user


@pytest.fixture
def new_face(user):
    """Each in a case of its own."""
    return lambda: add_photo(create_case(user, "Harbour"))[0]


def actions(log_id):
    return list(Entry.objects.filter(case_id=log_id).order_by("number").values_list("action", flat=True))


def recover(user, face):
    return start_recovery(user, face.exhibit.case, [annotated_input(face)], Settings())


def test_an_upload_and_a_recovery_both_go_through(user, new_face):
    def prepare():
        face = new_face()
        case = face.exhibit.case

        def check():
            assert (case.exhibits.count(), case.recoveries.count()) == (2, 1)

        return (
            lambda: add_exhibit(user, case, "b.jpg", io.BytesIO(PICTURE)),
            lambda: recover(user, face),
            check,
        )

    race(prepare)


def test_a_face_is_returned_while_it_is_recovered(owner, user, new_face):
    def prepare():
        face = new_face()
        reviews.hand_in(user, face, edit(owner, face, {8: (1, 0)}).id)

        def check():
            assert {"task.returned", "recovery.started"} <= set(actions(face.exhibit.case_id))

        return lambda: reviews.give_back(user, face, "The chin"), lambda: recover(user, face), check

    race(prepare)


def test_two_saves_of_one_face_are_both_kept(owner, log_in, new_face):
    colleague = log_in("colleague")

    def prepare():
        face = new_face()
        Membership.objects.create(case=face.exhibit.case, user=colleague.user, role="annotator")

        def check():
            assert head_of(face, None).placed.nonzero()[0].tolist() == [8, 30]

        return lambda: edit(owner, face, {8: (1, 0)}), lambda: edit(colleague, face, {30: (0, 1)}), check

    race(prepare)


def test_nothing_is_saved_after_its_case_is_closed(owner, user, new_face):
    def prepare():
        face = new_face()

        def close():
            change_case(user, face.exhibit.case, {"status": "closed"}, {})

        def check():
            assert actions(face.exhibit.case_id)[-1] == "case.status_changed"

        return lambda: edit(owner, face, {8: (1, 0)}), close, check

    race(prepare)


def test_two_cases_are_compared_with_each_other(user, new_face):
    def prepare():
        one, other = new_face(), new_face()

        def check():
            assert [face.exhibit.case.comparisons.count() for face in (one, other)] == [1, 1]

        return (
            lambda: start_comparison(user, one, other, "Warrant 12"),
            lambda: start_comparison(user, other, one, "Warrant 12"),
            check,
        )

    race(prepare)


def test_a_person_is_removed_while_a_comparison_with_them_starts(user, new_face):
    def prepare():
        face, photo = new_face(), enrol(make_gallery(user), "Ada Quill", PICTURE)

        def check():
            assert actions(photo.gallery_id)[-1] == "gallery.person.removed"
            assert not face.exhibit.case.comparisons.exclude(other_photo=None).exists()

        return (
            lambda: start_comparison(user, face, photo, "Warrant 12"),
            lambda: remove_person(user, photo.person),
            check,
        )

    race(prepare)


def test_a_person_whom_a_case_names_is_removed_while_it_searches(user, new_face):
    def prepare():
        face = new_face()
        found = examining.candidate_for(user, face)
        case, gallery = face.exhibit.case, found.search.gallery
        enrol(gallery, "Another", PICTURE)
        examining.conclude(user, examinations.start(user, case, face, found.reference)[0])

        def check():
            assert (case.searches.count(), gallery.people.count()) == (2, 1)

        return (
            lambda: start_search(user, face, gallery, "Again"),
            lambda: remove_person(user, found.person),
            check,
        )

    race(prepare)


def test_a_search_misses_no_template_that_was_committed_late(user):
    matcher = StandIn()

    def prepare():
        gallery = make_gallery(user)

        def add(name):
            enrol(Gallery.objects.get(pk=gallery.pk), name, PICTURE)
            return matrix.snapshot(gallery.pk, matcher)

        def check():
            assert matrix.snapshot(gallery.pk, matcher).templates.people.tolist() == [1, 2]

        return lambda: add("Ada"), lambda: add("Ben"), check

    race(prepare)


def test_two_calibrations_get_their_own_numbers(log_in):
    administrator = log_in("administrator", is_superuser=True).user

    def start(gallery):
        gallery.n_photos = calibrations.FEWEST_PHOTOS
        return lambda: calibrations.start(administrator, gallery, "Passports")

    def check():
        assert sorted(SiteCalibration.objects.values_list("number", flat=True)) == [1, 2]
        SiteCalibration.objects.all().delete()

    race(lambda: (start(make_gallery(administrator)), start(make_gallery(administrator)), check))
