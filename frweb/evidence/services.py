import uuid
from typing import BinaryIO

from django.db import transaction

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.services import require_examiner
from frweb.evidence.models import FIND_FACES, Exhibit
from frweb.files import services as files
from frweb.jobs import services as jobs
from recovery_engine.io.images import encode_preview, read_image


def add_exhibit(user: User, case: Case, name: str, source: BinaryIO) -> Exhibit:
    """Keep a photo's bytes as they are and queue the search for faces. Bad input stores nothing."""
    require_examiner(user, case)
    image = read_image(source)
    source.seek(0)
    original = files.write(source.read())
    preview = files.write(encode_preview(image))
    exhibit_id = uuid.uuid4()
    with transaction.atomic():
        original.save()
        preview.save()
        return Exhibit.objects.create(
            id=exhibit_id,
            case=case,
            name=name,
            original=original,
            preview=preview,
            width=image.shape[1],
            height=image.shape[0],
            uploaded_by=user,
            job=jobs.enqueue(FIND_FACES, exhibit=str(exhibit_id)),
        )


def retry_search(user: User, exhibit: Exhibit) -> None:
    require_examiner(user, exhibit.case)
    jobs.retry(exhibit)
