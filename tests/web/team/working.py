"""Faces that are made without the engine's stages, and what a team does with them."""

import io
from dataclasses import asdict, replace

from PIL import Image

from frweb.annotations import services as annotations
from frweb.annotations.content import Point, runs_of
from frweb.annotations.models import Mask, Revision
from frweb.annotations.selectors import head, working_line
from frweb.evidence.models import Exhibit, Face
from frweb.files import services as files
from frweb.jobs.models import Job
from tests.landmarks import portrait_face

SIDE = 512


def stored(content):
    row = files.write(content)
    row.save()
    return row


def add_photo(case, name="a.png", n_faces=1, content=None):
    """The faces of a new photo, side by side. Each is the portrait's, and has its automatic revision."""
    if content is None:
        Image.new("1", (SIDE * n_faces, SIDE)).save(buffer := io.BytesIO(), "PNG")
        content = buffer.getvalue()
    exhibit = Exhibit.objects.create(
        case=case,
        name=name,
        kind="photo",
        width=SIDE * n_faces,
        height=SIDE,
        original=stored(content),
        uploaded_by=case.created_by,
        job=Job.objects.create(arguments={}, state="done"),
    )
    return [_add_face(exhibit, number) for number in range(1, n_faces + 1)]


def _add_face(exhibit, number):
    (box, points), shift = portrait_face(), SIDE * (number - 1)
    fields = asdict(replace(box, x=box.x + shift))
    face = Face.objects.create(
        exhibit=exhibit, number=number, crop=stored(b""), crop_box=[0, 0, 1, 1], **fields
    )
    Revision.objects.create(
        face=face,
        number=1,
        origin="automatic",
        points=[asdict(Point(round(x + shift, 2), y)) for x, y in points.tolist()],
        mask=Mask.objects.create(face=face, runs=[]),
    )
    return face


def edit(client, face, moves=None, hide=(), mask=None):
    """Saves an edit as the annotator would. `moves` has a shift (x, y) for each point's index."""
    base = head(client.user, face)
    points = list(base.landmarks)
    for index, (x, y) in (moves or {}).items():
        points[index] = replace(points[index], x=points[index].x + x, y=points[index].y + y, placed=True)
    for index in hide:
        points[index] = replace(points[index], hidden=True)
    content = replace(base.content, points=tuple(points), **({} if mask is None else {"runs": runs_of(mask)}))
    line = working_line(client.user, face)
    return annotations.save_edit(client.user, face, base, content, line and line.id)


def post(client, path, **body):
    return client.post(path, body, format="json")


def assign(client, faces, *assignees, **options):
    body = {"faces": [face.id for face in faces], "assignees": assignees, **options}
    return post(client, f"/api/cases/{faces[0].exhibit.case_id}/tasks/", **body)


def step(client, face, name, **body):
    """Takes a step of review, on the newest revision unless another is given."""
    return post(client, f"/api/faces/{face.id}/{name}/", **{"revision": head(client.user, face).id, **body})


def review(client, face):
    return client.get(f"/api/faces/{face.id}/review/").json()


def news(client):
    return [f"{each['actor']} {each['text']}" for each in client.get("/api/notifications/").json()["results"]]
