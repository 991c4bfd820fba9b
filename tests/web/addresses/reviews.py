import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from frweb.jobs.models import Job
from frweb.reviews import assigning, comments, services
from frweb.reviews.models import Import, Task
from recovery_engine.io.exchange.coco import write_coco
from recovery_engine.io.exchange.marks import AnnotatedPicture
from tests.landmarks import portrait_face
from tests.web.team.working import add_photo, stored
from tests.web.walking import ANNOTATOR, ANY_USER, EXAMINER, VIEWER, Address, row


@row
def reviewed_face(rows):
    return add_photo(rows.case, "reviewed.png")[0]


@row
def thread(rows):
    return comments.start_thread(rows.owner, rows.reviewed_face, "Look here")


@row
def task(rows):
    return assigning.assign(rows.owner, rows.case, ["annotator"], [add_photo(rows.case)[0].id])[0]


@row
def independent_round(rows):
    (face,) = add_photo(rows.case)
    assigning.assign(rows.owner, rows.case, ["annotator", "examiner"], [face.id], independent=True)
    for user in (rows.annotator, rows.examiner):
        services.hand_in(user, face, face.revisions.get().id)
    return face.rounds.get()


def own_import(rows):
    job = Job.objects.create(arguments={})
    return Import.objects.create(case=rows.case, user=rows.caller, file=stored(b""), n_faces=1, job=job)


def seen(rows):
    return {"revision": rows.reviewed_face.revisions.get().id}


def handed_in(rows):
    Task.objects.create(
        face=rows.reviewed_face, assignee=rows.caller, assigned_by=rows.owner, stage="handed_in"
    )


def assignment(rows):
    return {"faces": [rows.reviewed_face.id], "assignees": ["annotator"]}


def upload(rows):
    content = write_coco(
        [(AnnotatedPicture("reviewed.png", None), portrait_face()[1] + 1, np.zeros(68, bool))]
    )
    return {"file": SimpleUploadedFile("faces.json", content)}


FACE = ["reviewed_face"]
ADDRESSES = [
    Address("my-tasks", "GET", ANY_USER),
    Address("case-tasks", "GET", VIEWER, ["case"]),
    Address("team-parts", "GET", VIEWER, FACE),
    Address("import", "GET", VIEWER, [own_import]),
    Address("api-own-tasks", "GET", ANY_USER),
    Address("api-tasks", "GET", VIEWER, ["case"]),
    Address("api-tasks", "POST", EXAMINER, ["case"], assignment),
    Address("api-task", "DELETE", EXAMINER, ["task"]),
    Address("api-review", "GET", VIEWER, FACE),
    Address("api-hand-in", "POST", ANNOTATOR, FACE, seen),
    Address("api-take-back", "POST", ANNOTATOR, FACE, before=handed_in),
    Address("api-approve", "POST", EXAMINER, FACE, seen),
    Address("api-return", "POST", EXAMINER, FACE, {"reason": "The chin"}, before=handed_in),
    Address("api-round", "GET", VIEWER, ["independent_round"]),
    Address("api-conclude", "POST", EXAMINER, ["independent_round"]),
    Address("api-cancel-round", "POST", EXAMINER, ["independent_round"]),
    Address("api-comments", "GET", VIEWER, FACE),
    Address("api-comments", "POST", ANNOTATOR, FACE, {"text": "A mole"}),
    Address("api-replies", "POST", ANNOTATOR, ["thread"], {"text": "Dust"}),
    Address("api-resolution", "PUT", ANNOTATOR, ["thread"], {"is_resolved": True}),
    Address("api-face-export", "GET", VIEWER, [*FACE, "pts"]),
    Address("api-case-export", "GET", VIEWER, ["case", "coco"]),
    Address("api-face-import", "POST", ANNOTATOR, FACE, upload, "multipart"),
    Address("api-case-import", "POST", EXAMINER, ["case"], upload, "multipart"),
    Address("api-import", "GET", VIEWER, [own_import]),
]
