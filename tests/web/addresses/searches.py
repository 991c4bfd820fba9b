from frweb.galleries.models import Gallery
from frweb.jobs.models import Job
from frweb.searches import services
from frweb.searches.models import SiteCalibration
from tests.web import photos
from tests.web.galleries import enrol, make_gallery
from tests.web.searches import make_search
from tests.web.walking import ADMINISTRATOR, EXAMINER, VIEWER, Address, row


def failed(enquiry):
    Job.objects.filter(pk=enquiry.job_id).update(state="failed")
    return enquiry


@row
def search(rows):
    """With a candidate, and a person below the threshold."""
    stranger = enrol(rows.gallery, "Nearest Stranger", photos.no_face())
    return make_search(rows.owner, rows.face, [rows.enrolled_photo, stranger])


@row
def candidate(rows):
    return rows.search.candidates.get(is_lead=True)


@row
def failed_search(rows):
    return failed(services.start_search(rows.owner, rows.face, rows.enrolled_photo.gallery, "Warrant 13"))


@row
def comparison(rows):
    return failed(services.start_comparison(rows.owner, rows.face, rows.enrolled_photo, "Warrant 14"))


@row
def calibration(rows):
    job = Job.objects.create(arguments={}, state="failed")
    return SiteCalibration.objects.create(number=1, gallery=rows.gallery, requested_by=rows.owner, job=job)


def new_search(rows):
    return {"face": rows.face.id, "gallery": rows.enrolled_photo.gallery_id, "basis": "A warrant"}


def new_comparison(rows):
    return {"face": rows.face.id, "other_photo": rows.enrolled_photo.id, "basis": "A warrant"}


def new_calibration(rows):
    gallery = make_gallery(rows.administrator)  # the others' may have an unfinished enrolment
    Gallery.objects.filter(pk=gallery.pk).update(n_photos=500)
    return {"gallery": gallery.id, "description": "Custody photos"}


ADDRESSES = [
    Address("case-searches", "GET", VIEWER, ["case"]),
    Address("case-comparisons", "GET", VIEWER, ["case"]),
    Address("new-search", "GET", EXAMINER, ["face"]),
    Address("new-comparison", "GET", EXAMINER, ["face"]),
    Address("search", "GET", VIEWER, ["search"]),
    Address("comparison", "GET", VIEWER, ["comparison"]),
    Address("api-searches", "GET", VIEWER, ["case"]),
    Address("api-searches", "POST", EXAMINER, ["case"], new_search),
    Address("api-search", "GET", VIEWER, ["search"]),
    Address("api-search-retry", "POST", EXAMINER, ["failed_search"]),
    Address("api-search-showing", "POST", EXAMINER, ["search"], {"reason": "A life is at risk"}),
    Address("api-candidate-reference", "POST", EXAMINER, ["candidate"]),
    Address("api-comparisons", "GET", VIEWER, ["case"]),
    Address("api-comparisons", "POST", EXAMINER, ["case"], new_comparison),
    Address("api-comparison", "GET", VIEWER, ["comparison"]),
    Address("api-comparison-retry", "POST", EXAMINER, ["comparison"]),
    Address("api-comparison-reference", "POST", EXAMINER, ["comparison"]),
    Address("calibration", "GET", ADMINISTRATOR),
    Address("api-calibrations", "GET", ADMINISTRATOR),
    Address("api-calibration", "GET", ADMINISTRATOR, ["calibration"]),
    Address("api-calibrations", "POST", ADMINISTRATOR, data=new_calibration),
    Address("api-calibration-in-use", "PUT", ADMINISTRATOR, data={"calibration": None}),
]
