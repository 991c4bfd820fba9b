import io

from django.core.files.uploadedfile import SimpleUploadedFile

from frweb.evidence import services, tracks, uploads
from frweb.evidence.models import Exhibit, Face, Track, Tracking, Upload
from frweb.jobs.models import Job
from recovery_engine.io.correction import Correction
from tests import clips
from tests.web import photos
from tests.web.walking import ANNOTATOR, EXAMINER, VIEWER, Address, row

UNFINISHED = "Nothing is evidence until the upload is finished"


def added(rows, name, content):
    exhibit = services.add_exhibit(rows.owner, rows.case, name, io.BytesIO(content), status="questioned")
    rows.work()
    return Exhibit.objects.get(pk=exhibit.pk)


@row
def exhibit(rows):
    return added(rows, "photo.jpg", photos.one_face())


@row
def face(rows):
    return rows.exhibit.faces.get()


@row
def turned_exhibit(rows):
    return services.correct(rows.owner, added(rows, "wall.jpg", photos.no_face()), Correction(turn=90))


@row
def video(rows):
    return added(rows, "door.mp4", clips.two_people())


@row
def track(rows):
    track = tracks.start_track(rows.owner, rows.video, 0, 100, 125)
    rows.work()
    return Track.objects.get(pk=track.pk)


@row
def integrated(rows):
    tracks.integrate(rows.owner, rows.track)
    rows.work()
    return Track.objects.get(pk=rows.track.pk).exhibit


@row
def tracking(rows):
    done = Job.objects.create(arguments={}, state="done")
    return Tracking.objects.create(video=rows.video, first=0, last=15, reached=0, job=done)


def piece_to_join(rows):
    return {"track": str(tracks.split(rows.owner, Track.objects.get(pk=rows.track.pk), 14).id)}


@row
def person(rows):
    return tracks.take_person(rows.owner, rows.track, [3, 11])[0]


@row
def face_of_person(rows):
    return rows.person.faces.first()


def own_upload(rows):
    return Upload.objects.create(case=rows.case, user=rows.caller, name="wall.jpg", size=2)


def whole_upload(rows):
    content = photos.no_face()
    upload = uploads.begin(rows.owner, rows.case, len(content), name="wall.jpg")
    uploads.append(upload, 0, io.BytesIO(content), len(content))
    Upload.objects.filter(pk=upload.pk).update(user=rows.caller)
    return upload


def upload(rows):
    return {"file": SimpleUploadedFile("wall.jpg", photos.no_face())}


def fail_search(rows):
    Job.objects.filter(pk=rows.exhibit.job_id).update(state="failed")


def forget_quality(rows):
    Face.objects.filter(pk=rows.face.pk).update(quality=None)


def own_face(rows):
    return {"faces": [rows.face.id]}


ADDRESSES = [
    Address("exhibit", "GET", VIEWER, ["exhibit"]),
    Address("exhibit", "GET", VIEWER, ["video"]),
    Address("api-exhibits", "GET", VIEWER, ["case"]),
    Address("api-exhibits", "POST", EXAMINER, ["case"], upload, "multipart"),
    Address("api-exhibit", "GET", VIEWER, ["exhibit"]),
    Address("api-exhibit", "PATCH", EXAMINER, ["exhibit"], {"source": "The shop's owner"}),
    Address("api-exhibit-retry", "POST", EXAMINER, ["exhibit"], before=fail_search),
    Address("api-withdraw", "POST", EXAMINER, ["exhibit"], {"reason": "Misfiled"}),
    Address("api-correct", "POST", EXAMINER, ["exhibit"], {"turn": 90}),
    Address("api-original", "GET", VIEWER, ["exhibit"]),
    Address("api-corrected", "GET", VIEWER, ["turned_exhibit"]),
    Address("api-preview", "GET", VIEWER, ["exhibit"]),
    Address("api-uploads", "GET", VIEWER, ["case"]),
    Address("api-uploads", "POST", EXAMINER, ["case"], {"name": "a.mp4", "size": 9}, unlogged=UNFINISHED),
    Address("api-upload", "GET", VIEWER, [own_upload]),
    Address("api-upload", "PUT", EXAMINER, [own_upload], {}, unlogged=UNFINISHED),
    Address("api-upload", "DELETE", VIEWER, [own_upload], unlogged=UNFINISHED),
    Address("api-upload-finish", "POST", EXAMINER, [whole_upload]),
    Address("api-crop", "GET", VIEWER, ["face"]),
    Address("api-measure", "POST", ANNOTATOR, ["face"], before=forget_quality),
    Address("api-separate", "POST", EXAMINER, ["face_of_person"]),
    Address("api-persons", "GET", VIEWER, ["case"]),
    Address("api-persons", "POST", EXAMINER, ["case"], own_face),
    Address("api-person", "GET", VIEWER, ["person"]),
    Address("api-person", "PATCH", EXAMINER, ["person"], {"label": "the driver"}),
    Address("api-take-frames", "POST", EXAMINER, ["video"], {"frames": [5]}),
    Address("api-frame", "GET", VIEWER, ["video", 5]),
    Address("api-frame-faces", "GET", VIEWER, ["video", 5]),
    Address("api-start-track", "POST", EXAMINER, ["video"], {"frame": 0, "x": 100, "y": 125, "size": 70}),
    Address("api-start-track", "GET", VIEWER, ["video"]),
    Address("api-trackings", "POST", EXAMINER, ["video"]),
    Address("api-tracking", "GET", VIEWER, ["tracking"]),
    Address("api-track-drop", "POST", EXAMINER, ["track"], {"frames": [1]}),
    Address("api-track-split", "POST", EXAMINER, ["track"], {"frame": 13}),
    Address("api-track-join", "POST", EXAMINER, ["track"], piece_to_join),
    Address("api-track-integrate", "POST", EXAMINER, ["track"]),
    Address("api-best-frame", "GET", VIEWER, ["integrated"]),
    Address("api-track", "GET", VIEWER, ["track"]),
    Address("api-track-person", "POST", EXAMINER, ["track"], {"frames": [3]}),
    Address("api-track-crop", "GET", VIEWER, ["track", 3]),
]
