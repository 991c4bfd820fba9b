import pytest

from tests.web.erasing.planting import enrolled
from tests.web.galleries import make_gallery


@pytest.fixture
def gallery(owner):
    return make_gallery(owner.user)


@pytest.fixture
def photo(gallery):
    return enrolled(gallery, "Ada Quill")


@pytest.fixture
def post(django_capture_on_commit_callbacks):
    """Sends a request as if its transaction were committed."""

    def post(client, path, **body):
        with django_capture_on_commit_callbacks(execute=True):
            return client.post(path, body, format="json")

    return post


@pytest.fixture
def erase_case(owner, post):
    def erase_case(case, **body):
        return post(
            owner, f"/api/cases/{case.id}/erasure/", **{"reason": "order", "reference": case.reference} | body
        )

    return erase_case


@pytest.fixture
def erase_face(owner, post):
    def erase_face(face, **body):
        reference = face.exhibit.case.reference
        return post(owner, f"/api/faces/{face.id}/erasure/", reason="request", reference=reference, **body)

    return erase_face
