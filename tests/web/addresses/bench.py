from frweb.examinations import services
from tests.web import photos
from tests.web.addresses.evidence import added
from tests.web.examining import conclude
from tests.web.walking import EXAMINER, VERIFIER, VIEWER, Address, row


@row
def examination_of_people(rows):
    """Signed, and of photos in which the engine finds faces."""
    reference = added(rows, "reference.jpg", photos.one_face() + b"\0")
    reference.status = "known"
    reference.save()
    return conclude(rows.owner, services.start(rows.owner, rows.case, rows.face, reference.faces.get())[0])


ADDRESSES = [
    Address("api-bench-tile", "GET", VIEWER, ["examination", "questioned", 0, 0, 0]),
    Address("api-bench-tile", "GET", VERIFIER, ["verification", "reference", 0, 0, 0]),
    # Once the reference has been recovered, a viewer may ask too.
    Address("api-reposed", "POST", EXAMINER, ["examination"]),
    Address("api-explanation", "POST", VIEWER, ["examination_of_people"]),
    Address("api-geodesic", "POST", VIEWER, ["examination_of_people"]),
]
