from django.core.files.uploadedfile import SimpleUploadedFile

from frweb.accounts.models import User
from frweb.files import services as files
from frweb.galleries.models import Access, Enrolment, Item, Outcome, Role
from frweb.jobs.models import Job
from tests.web import photos
from tests.web.galleries import enrol, make_gallery
from tests.web.walking import ADMINISTRATOR, ANY_USER, OWNER, VIEWER, Address, row

# The case's owner manages the gallery, and its other members may search it.
MANAGER, SEARCHER = OWNER, VIEWER
STAGED = "Starting the enrolment is logged, and so is each photo that it enrols"


@row
def gallery(rows):
    return make_gallery(rows.owner, rows.viewer, rows.annotator, rows.examiner)


@row
def enrolled_photo(rows):
    return enrol(rows.gallery, "Eileen Collins", photos.one_face())


@row
def enrolled(rows):
    return rows.enrolled_photo.person


@row
def spare_photo(rows):
    return enrol(rows.gallery, "Eileen Collins", photos.no_face(), person=rows.enrolled)


@row
def gallery_access(rows):
    return Access.objects.create(
        gallery=rows.gallery, user=User.objects.create(username="guest"), role=Role.SEARCHER
    )


@row
def orphaned_gallery(rows):
    return make_gallery(User.objects.create(username="left", is_active=False), name="Orphaned")


def new_enrolment(rows, **fields):
    return Enrolment.objects.create(gallery=rows.gallery, created_by=rows.owner, source="An office", **fields)


def new_item(enrolment, **fields):
    file = files.write(photos.no_face())
    file.save()
    return Item.objects.create(enrolment=enrolment, path="a.jpg", file=file, **fields)


@row
def empty_enrolment(rows):
    return new_enrolment(rows)


@row
def unstarted_enrolment(rows):
    return new_item(new_enrolment(rows)).enrolment


@row
def held_item(rows):
    failed = new_enrolment(rows, job=Job.objects.create(kind="enrol", arguments={}, state="failed"))
    faces = [{"x": x, "y": 100, "size": 50, "roll": 0} for x in (100, 200)]
    return new_item(failed, outcome=Outcome.HELD, faces=faces, width=320, height=240)


@row
def rejected_item(rows):
    ended = new_enrolment(
        rows, is_sorted=True, job=Job.objects.create(kind="enrol", arguments={}, state="done")
    )
    return Item.objects.create(enrolment=ended, path="a.jpg", name="a", outcome=Outcome.REJECTED)


@row
def enrolment(rows):
    return rows.held_item.enrolment


def upload(name, content):
    return lambda rows: {"file": SimpleUploadedFile(name, content)}


ADDRESSES = [
    Address("galleries", "GET", ANY_USER),
    Address("gallery", "GET", SEARCHER, ["gallery"]),
    Address("gallery-settings", "GET", SEARCHER, ["gallery"]),
    Address("gallery-person", "GET", SEARCHER, ["enrolled"]),
    *(Address(f"gallery-{tab}", "GET", MANAGER, ["gallery"]) for tab in ("enrol", "enrolments", "log")),
    Address("enrolment", "GET", MANAGER, ["enrolment"]),
    Address("api-galleries", "GET", ANY_USER),
    Address("api-galleries", "POST", ANY_USER, data={"name": "Another", "purpose": "Another purpose"}),
    Address("api-all-galleries", "GET", ADMINISTRATOR),
    Address("api-gallery-manager", "POST", ADMINISTRATOR, ["orphaned_gallery"], {"username": "stranger"}),
    Address("api-gallery", "GET", SEARCHER, ["gallery"]),
    Address("api-gallery", "PATCH", MANAGER, ["gallery"], {"name": "Renamed"}),
    Address("api-gallery", "DELETE", MANAGER, ["gallery"]),
    Address("api-gallery-renewal", "POST", MANAGER, ["gallery"]),
    *(Address(f"api-gallery-log{part}", "GET", MANAGER, ["gallery"]) for part in ("", "-check", "-export")),
    Address("api-gallery-accesses", "GET", SEARCHER, ["gallery"]),
    Address(
        "api-gallery-accesses", "POST", MANAGER, ["gallery"], {"username": "stranger", "role": "searcher"}
    ),
    Address("api-gallery-access", "PATCH", MANAGER, ["gallery_access"], {"role": "manager"}),
    Address("api-gallery-access", "DELETE", MANAGER, ["gallery_access"]),
    Address("api-gallery-people", "GET", SEARCHER, ["gallery"]),
    Address("api-gallery-person", "GET", SEARCHER, ["enrolled"]),
    Address("api-gallery-person", "PATCH", MANAGER, ["enrolled"], {"reference": "7"}),
    Address("api-gallery-person", "DELETE", MANAGER, ["enrolled"]),
    Address("api-gallery-photo", "PATCH", MANAGER, ["spare_photo"], {"source": "A licence"}),
    Address("api-gallery-photo", "DELETE", MANAGER, ["spare_photo"]),
    *(
        Address(f"api-gallery-photo-{part}", "GET", SEARCHER, ["enrolled_photo"])
        for part in ("crop", "preview", "original")
    ),
    Address("api-enrolments", "GET", MANAGER, ["gallery"]),
    Address("api-enrolments", "POST", MANAGER, ["gallery"], {"source": "An office"}),
    Address("api-enrolment", "GET", MANAGER, ["enrolment"]),
    Address("api-enrolment", "DELETE", MANAGER, ["enrolment"]),
    Address("api-enrolment-archive", "PUT", MANAGER, ["empty_enrolment"], {"any": "bytes"}, unlogged=STAGED),
    *(
        Address(
            f"api-enrolment-{part}", "POST", MANAGER, ["empty_enrolment"], data, "multipart", unlogged=STAGED
        )
        for part, data in (("files", upload("a.jpg", b"a")), ("table", upload("a.csv", b"file,name\na,b")))
    ),
    Address("api-enrolment-names", "POST", MANAGER, ["unstarted_enrolment"]),
    Address(
        "api-enrolment-item-file", "POST", MANAGER, ["rejected_item"], upload("a.jpg", b"a"), "multipart"
    ),
    Address("api-enrolment-start", "POST", MANAGER, ["unstarted_enrolment"]),
    *(
        Address(f"api-enrolment-{part}", "POST", MANAGER, ["enrolment"])
        for part in ("cancel", "resume", "central-faces")
    ),
    *(Address(f"api-enrolment-{part}", "GET", MANAGER, ["enrolment"]) for part in ("items", "rejects")),
    Address("api-enrolment-item-face", "POST", MANAGER, ["held_item"], {"face": 2}),
    Address("api-enrolment-item-preview", "GET", MANAGER, ["held_item"]),
]
