"""What the tests of evidence share."""

import io

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from frweb.audit.models import Entry


def add(client, case, content, name="photo.png", **intake):
    reply = client.post(
        f"/api/cases/{case.id}/exhibits/", {"file": SimpleUploadedFile(name, content), **intake}
    )
    assert reply.status_code == 201, reply.text
    return reply.json()


def post(client, address, **body):
    return client.post(f"/api/{address}/", body, format="json")


def refusal(reply):
    assert reply.status_code == 400, reply.text
    return reply.text


def read(client, exhibit):
    return client.get(f"/api/exhibits/{exhibit['id']}/").json()


def pixels(reply):
    assert reply.status_code == 200, reply.text
    return np.array(Image.open(io.BytesIO(reply.getvalue())).convert("RGB"), float)


def logged(action):
    return [entry.text for entry in Entry.objects.filter(action=action).order_by("number")]
