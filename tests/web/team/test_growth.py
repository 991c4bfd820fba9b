"""What is asked every few seconds must cost no more as finished work piles up."""

import io

import pytest
from django.core.management import call_command
from django.db import connection
from PIL import Image

from frweb.annotations.models import Mask, Revision
from frweb.galleries.models import Person, Photo, Template
from frweb.galleries.state import state_of
from frweb.reviews.models import Approval, Task
from tests.web.galleries import enrol, make_gallery
from tests.web.team.working import add_photo, assign, edit, step
from tests.web.test_scale import add_photos, bulk

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite counts its steps")
PILE = 1000


def steps_of(action):
    """Of SQLite's virtual machine, which unlike time are the same on any computer. A row takes several."""
    action()
    hundreds = []
    connection.connection.set_progress_handler(lambda: hundreds.append(1), 100)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return 100 * len(hundreds)


@on_sqlite
def test_approved_work_does_not_slow_the_annotator(team):
    def look():
        for path in (f"/faces/{team.face.id}/team/", f"/api/revisions/{revision.id}/", "/tasks/"):
            assert team.eve.get(path).status_code == 200
        assert team.eve.get(f"/exhibits/{team.face.exhibit_id}/").status_code == 200

    revision = edit(team.ann, team.face, {8: (2, 0)})
    step(team.ann, team.face, "hand-in")
    before = steps_of(look)
    faces = add_photos(team.owner.user, [team.case] * PILE)
    masks = bulk(Mask(face=face, runs=[]) for face in faces)
    revisions = bulk(Revision(face=mask.face, number=1, points=[], mask=mask) for mask in masks)
    bulk(Approval(revision=each, reviewer=team.eve.user, is_own_work=False) for each in revisions)
    done = {"assignee": team.ann.user, "assigned_by": team.eve.user, "stage": "handed_in", "is_settled": True}
    bulk(Task(face=face, **done) for face in faces)
    assert steps_of(look) < before + PILE


@on_sqlite
def test_a_gallery_s_state_does_not_read_its_templates(owner):
    Image.new("1", (512, 512)).save(content := io.BytesIO(), "PNG")
    photo = enrol(gallery := make_gallery(owner.user), "Ada", content.getvalue())
    before = steps_of(lambda: state_of(gallery))
    people = bulk(Person(gallery=gallery, number=number) for number in range(2, 2 + PILE))
    alike = Photo.objects.values(*(each.attname for each in Photo._meta.fields[2:])).get(pk=photo.pk)
    photos = bulk(Photo(**alike | {"person_id": person.id}) for person in people)
    bulk(Template(gallery=gallery, photo=each, person_number=2, key="test", vector=b"") for each in photos)
    assert steps_of(lambda: state_of(gallery)) < before + PILE


@pytest.mark.django_db(transaction=True)
def test_the_upgrade_settles_the_tasks_that_approving_would_have(team):
    approved, edited, returned, waiting = faces = add_photo(team.case, n_faces=4)
    assign(team.eve, faces, "ann")
    for face in faces:
        step(team.ann, face, "hand-in")
        if face != waiting:
            step(team.eve, face, "approve")
    edit(team.bo, edited, {8: (2, 0)})
    step(team.eve, returned, "return", reason="The chin is low")
    assert [task.face for task in Task.objects.filter(is_settled=True)] == [approved]
    call_command("migrate", "reviews", "0001", verbosity=0)
    call_command("migrate", verbosity=0)
    assert [task.face for task in Task.objects.filter(is_settled=True)] == [approved]
