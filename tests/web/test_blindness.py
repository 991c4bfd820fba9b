"""A verifier can learn nothing through any URL: every address of every table, with secrets planted."""

import io
import zipfile

import pytest

from frweb.accounts.models import User
from frweb.audit.services import record
from frweb.cases.models import Blinding, Case, Membership
from frweb.evidence.models import Exhibit, Face
from frweb.examinations import verifying
from frweb.examinations.models import Examination
from frweb.galleries.models import Access, Gallery, Person
from frweb.notifications.services import notify
from frweb.reviews.models import Task
from frweb.searches.models import Candidate, Search
from tests.web.examining import add_face, candidate_for, conclude, fill, start
from tests.web.walking import MAKERS, ROLES, VERIFIER, tables

ADDRESSES = [address for table in tables().values() for address in table]
WORDS = NAME, TITLE, FILE, SOURCE, METADATA, QUESTION, OPINION, SCORE, RANK = (
    *("Zebedee Quillfeather", "Operation Nightjar", "mugshot-kestrel", "Wexcombe custody suite"),
    *("Camera Xanthe", "Is it the ferryman?", "A notched helix", "77.71", "864209"),
)


def plant_secrets(rows):
    """Makes the rows of every table, the examination and its verification out of telling ones."""
    owner, case = rows.owner, rows.case
    questioned = add_face(case, remark=METADATA, status="questioned")
    reference = candidate_for(owner, questioned, NAME, rows.gallery).reference
    draft = start(owner, case, questioned, reference, question=QUESTION)
    rows.examination = conclude(owner, draft, "strong_different", OPINION)
    rows.verification = fill(rows.verifier, verifying.assign(owner, rows.examination, VERIFIER))
    for name in MAKERS:
        getattr(rows, name)
    Case.objects.filter(pk=case.pk).update(title=TITLE, purpose=NAME, notes=NAME)
    Exhibit.objects.update(name=f"{FILE}.png", source=SOURCE, receipt=NAME)
    Person.objects.update(name=NAME)
    Candidate.objects.update(score=77.711, original_rank=RANK)
    for log in (case.id, rows.gallery.id, None):
        record(owner, "person.named", log, text=NAME)
    notify(owner, [rows.verifier], case.id, f"mentioned you on {FILE}", case.get_absolute_url(), NAME)
    Task.objects.create(face=rows.examination.reference, assignee=rows.verifier, assigned_by=owner)
    for gallery in Gallery.objects.all():
        Access.objects.create(gallery=gallery, user=rows.verifier, role="manager")

    exhibits = Exhibit.objects.filter(pk__in=[face.exhibit_id for face in rows.examination.faces.values()])
    leading = [
        case,
        *exhibits,
        *(row for kind in (Face, Examination, Search, Person) for row in kind.objects.all()),
    ]
    hashes = [rows.examination.sha256, *(each.original.sha256 for each in exhibits)]
    return {*WORDS, case.reference, *hashes, *(str(row.pk) for row in leading)}


def secrets_in(reply, secrets):
    """In its headers, its body, or the files of its ZIP. An id that the request held is no news."""
    body = reply.getvalue()
    if zipfile.is_zipfile(io.BytesIO(body)):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body += b"".join(map(archive.read, archive.namelist()))
    sent, asked = reply.serialize_headers() + body, reply.request["PATH_INFO"] + reply.request["QUERY_STRING"]
    return {secret for secret in secrets if secret.encode() in sent and secret not in asked}


def leaks(walk, secrets):
    found = {}
    for address in ADDRESSES:
        with walk.request(VERIFIER, address) as reply:
            leaked = secrets_in(reply, secrets)
            # Signing gives the first opinion. Otherwise a conclusion may appear only as a choice on the page.
            if address.name != "api-sign-verification" and "json" in reply.get("Content-Type", ""):
                leaked |= secrets_in(reply, {'"strong_different"'})
            if address.least in ROLES and reply.status_code != 404:
                leaked.add(f"status {reply.status_code}")
            if address.least == VERIFIER and reply.status_code >= 400:
                leaked.add("their own work is refused")
        if leaked:
            found[str(address)] = leaked
    return found


@pytest.mark.slow
def test_a_verifier_learns_nothing_through_any_address(walk):
    rows = walk.rows
    secrets = plant_secrets(rows)
    assert leaks(walk, secrets) == {}, "as no member"
    Membership.objects.create(case=rows.case, user=rows.verifier, role="owner")
    assert leaks(walk, secrets) == {}, "as an owner of the case"
    User.objects.filter(pk=rows.verifier.pk).update(is_superuser=True)
    assert leaks(walk, secrets) == {}, "as an owner and an administrator"

    Blinding.objects.all().delete()
    unfound = set(WORDS)
    for address in ADDRESSES:
        if address.method == "GET" and unfound:
            with walk.request(VERIFIER, address) as reply:
                unfound -= secrets_in(reply, unfound)
    assert unfound <= {METADATA}, "Without the blinding, the same walk must find the secrets"
    original = walk.clients[VERIFIER].get(f"/api/exhibits/{rows.examination.questioned.exhibit_id}/original/")
    assert secrets_in(original, {METADATA})
