"""Access to a gallery, its log, and the matrix that a worker searches."""

from types import SimpleNamespace

import numpy as np
import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from frweb.audit.models import SITE, Entry
from frweb.galleries import access_log, matrix, services
from frweb.galleries.models import EMPTY_DIGEST, Access
from frweb.jobs.celery import QUEUES, SEARCH_QUEUE
from frweb.jobs.handlers import station
from tests.web import photos
from tests.web.galleries import enrol, make_gallery

MATCHER = SimpleNamespace(name="default", template_key="test", caution=None)


@pytest.fixture
def gallery(owner):
    return make_gallery(owner.user)


def add(gallery, number, **options):
    return enrol(gallery, f"Zoë {number}", photos.no_face() + bytes([number]), (number, 1), **options)


def test_a_gallery_needs_a_purpose_and_keeps_a_manager(owner, log_in):
    assert "purpose" in owner.post("/api/galleries/", {"name": "A", "purpose": " "}, "json").json()
    made = owner.post("/api/galleries/", {"name": "A", "purpose": "B"}, "json").json()
    own = f"/api/gallery-access/{Access.objects.get().id}/"
    assert "needs a manager" in owner.delete(own).text
    assert "needs a manager" in owner.patch(own, {"role": "searcher"}, "json").text
    log_in("second")
    owner.post(f"/api/galleries/{made['id']}/access/", {"username": "Second", "role": "manager"}, "json")
    assert owner.delete(own).status_code == 204
    assert owner.get(made["page"]).status_code == 404


def test_an_administrator_sees_no_people_but_can_rescue_an_orphan(owner, gallery, log_in):
    person, administrator = add(gallery, 1).person, log_in("root", is_superuser=True)
    listed = administrator.get("/galleries/?all").text
    assert (gallery.name in listed, person.name in listed) == (True, False)
    appoint = f"/api/galleries/{gallery.id}/manager/", {"username": "root"}, "json"
    assert "has a manager" in administrator.post(*appoint).text
    owner.user.is_active = False
    owner.user.save()
    assert "no manager left" in administrator.get("/galleries/").text
    assert administrator.get(person.get_absolute_url()).status_code == 404
    assert administrator.post(*appoint).status_code == 201
    assert person.name in administrator.get(person.get_absolute_url()).text
    logs = Entry.objects.filter(action="gallery.manager.appointed").values_list("case_id", flat=True)
    assert set(logs) == {SITE, gallery.id}


def test_looking_is_logged_by_number(gallery, log_in):
    first, second, third = (add(gallery, number) for number in (1, 2, 13))
    searcher = log_in("searcher")
    Access.objects.create(gallery=gallery, user=searcher.user, role="searcher")
    assert "Zoë 2" not in searcher.get(f"{gallery.get_absolute_url()}?q=ZOE+1").text
    searcher.get(f"/api/gallery-photos/{first.id}/crop/")
    assert [access_log.has_seen(searcher.user, each.person) for each in (first, second, third)] == [
        True,
        False,
        True,
    ]
    searcher.get(f"/api/gallery-photos/{second.id}/crop/")
    searcher.get(first.person.get_absolute_url())
    assert [entry.text for entry in Entry.objects.filter(case_id=gallery.id)] == [
        "Opened person 1",
        "Saw person 2 in a photo",
        "Saw 2 people in the list",
    ]


def test_names_references_and_photos_can_be_mended(owner, gallery):
    first, second = add(gallery, 1), add(gallery, 2)
    addresses = [f"/api/gallery-people/{each.person_id}/" for each in (first, second)]
    assert owner.patch(addresses[0], {"name": "<b>Ann", "reference": "7"}, "json").json()["reference"] == "7"
    assert "that of person 1" in owner.patch(addresses[1], {"reference": "7"}, "json").text
    assert "name or a reference" in owner.patch(addresses[1], {"name": ""}, "json").text
    assert "&lt;b&gt;Ann" in owner.get(f"{gallery.get_absolute_url()}?q=ann").text
    assert owner.get(f"/api/galleries/{gallery.id}/people/?q=%232").json()["results"][0]["name"] == "Zoë 2"
    assert "only photo" in owner.delete(f"/api/gallery-photos/{first.id}/").text


def test_lists_take_no_more_queries_for_more_people(owner, gallery):
    def counts():
        cache.clear()
        for address in (
            gallery.get_absolute_url(),
            f"/api/galleries/{gallery.id}/people/",
            "/api/galleries/",
        ):
            with CaptureQueriesContext(connection) as queries:
                assert owner.get(address).status_code == 200
            yield len(queries)

    add(gallery, 0)
    list(counts())  # the first entry of a log takes more
    few = list(counts())
    for number in range(1, 6):
        add(gallery, number)
        make_gallery(owner.user)
    assert list(counts()) == few


def test_the_matrix_reads_only_what_has_changed(owner, gallery, monkeypatch):
    read, append = [], matrix._Matrix._append

    def counting(self, rows, n_expected):
        read.append(len(rows))
        append(self, rows, n_expected)

    monkeypatch.setattr(matrix._Matrix, "_append", counting)
    monkeypatch.setattr(matrix, "_ROWS_A_QUERY", 2)
    empty = matrix.snapshot(gallery.id, MATCHER)
    assert (empty.state.digest, len(empty.templates.templates)) == (EMPTY_DIGEST, 0)
    added = [add(gallery, number) for number in (1, 2, 3)]
    before = matrix.snapshot(gallery.id, MATCHER)
    assert matrix.snapshot(gallery.id, MATCHER).state == before.state
    extra = add(gallery, 4, person=added[0].person)
    grown = matrix.snapshot(gallery.id, MATCHER)
    assert (grown.templates.people.tolist(), grown.state.n_people) == ([1, 2, 3, 1], 3)
    services.remove_photo(owner.user, extra)
    assert matrix.snapshot(gallery.id, MATCHER).state.digest == before.state.digest != grown.state.digest
    services.remove_person(owner.user, added[1].person)
    add(gallery, 5)
    after = matrix.snapshot(gallery.id, MATCHER)
    np.testing.assert_array_equal(after.templates.templates, [[1, 1], [3, 1], [5, 1]])
    assert after.templates.people.tolist() == [1, 3, 4]
    assert read == [2, 1, 1, 1]
    np.testing.assert_array_equal(before.templates.templates[:, 0], [1, 2, 3])
    assert before.photos([0, 1, 2]) == {0: added[0], 2: added[2]}


@pytest.mark.parametrize(("queues", "is_kept"), [(QUEUES, False), ([SEARCH_QUEUE], True)])
def test_a_worker_that_only_searches_keeps_every_gallery(owner, gallery, monkeypatch, queues, is_kept):
    monkeypatch.setattr(matrix, "KEPT_BYTES", 0)
    monkeypatch.setattr(station, "queues", queues)
    for each in (gallery, make_gallery(owner.user)):
        add(each, 1)
        matrix.snapshot(each.id, MATCHER)
    assert (gallery.id in matrix._matrices) == is_kept
