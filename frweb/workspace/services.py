import io

import skimage.data
from django.db import transaction
from PIL import Image

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.services import create_case
from frweb.evidence.models import Status
from frweb.evidence.services import add_exhibit


def create_sample_case(user: User) -> Case:
    """A case with NASA's public-domain portrait of Eileen Collins, which scikit-image carries."""
    photo = io.BytesIO()
    Image.fromarray(skimage.data.astronaut()).save(photo, "PNG")
    photo.seek(0)
    with transaction.atomic():
        case = create_case(user, "Sample case", purpose="To try frweb on a public-domain portrait.")
        add_exhibit(user, case, "nasa-portrait.png", photo, status=Status.QUESTIONED, source="NASA")
    return case
