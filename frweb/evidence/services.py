from typing import BinaryIO

from django.db import transaction

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.evidence.models import FIND_FACES, Exhibit, ExhibitKind
from frweb.files import services as files
from frweb.jobs import services as jobs
from recovery_engine.io.images import decode_image, encode_preview, read_bytes
from recovery_engine.io.scans import is_scan


def add_exhibit(user: User, case: Case, name: str, source: BinaryIO) -> Exhibit:
    """Keep a file's bytes as they are and queue the search for faces.

    A bad photo stores nothing. A scan is slow to parse, so only its job can tell that it is bad.
    """
    require_examiner(user, case)
    if not (content := read_bytes(source)):
        raise RefusedError("The file is empty.")
    kind = ExhibitKind.SCAN if is_scan(name) else ExhibitKind.PHOTO
    exhibit = Exhibit(case=case, kind=kind, name=name, uploaded_by=user)
    if not exhibit.is_scan:
        image = decode_image(content)
        exhibit.height, exhibit.width = image.shape[:2]
        exhibit.preview = files.write(encode_preview(image))
    exhibit.original = files.write(content)
    with transaction.atomic():
        exhibit.original.save()
        if exhibit.preview:
            exhibit.preview.save()
        exhibit.job = jobs.enqueue(FIND_FACES, exhibit=str(exhibit.id))
        exhibit.save()
    return exhibit


def retry_search(user: User, exhibit: Exhibit) -> None:
    require_examiner(user, exhibit.case)
    jobs.retry(exhibit)
