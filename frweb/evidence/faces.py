"""Makes the rows of faces, whether the detector found them or an analyst drew them."""

from collections.abc import Iterable

import numpy as np
from django.db import transaction
from django.db.models import Max

from frweb.accounts.models import User
from frweb.cases.services import require_annotator
from frweb.core.errors import RefusedError
from frweb.core.photos import Box, surroundings
from frweb.evidence.journal import log
from frweb.evidence.models import MEASURE_FACE, Exhibit, ExhibitKind, Face
from frweb.evidence.persons import check_in_use, check_is_original
from frweb.files import services as files
from frweb.jobs import services as jobs
from recovery_engine.api.faces import Window
from recovery_engine.api.formats import encode_preview, read_image

CROP_PIXELS = 1024
SMALLEST_BOX_PX = 8


def add_drawn_face(user: User, exhibit: Exhibit, x: float, y: float, size: float, roll: float = 0) -> Face:
    """Add the face in a square box from brow to chin, centred on (x, y), and queue its measurement."""
    require_annotator(user, exhibit.case)
    check_is_original(exhibit)
    if exhibit.kind != ExhibitKind.PHOTO:
        raise RefusedError("A box can be drawn only on a photo, or on a frame that was taken from a video.")
    width, height = exhibit.pixel_size
    if not (-0.5 <= x < width and -0.5 <= y < height and abs(roll) <= 180):
        raise RefusedError(f"The box must have its centre on the photo of {width} x {height} pixels.")
    if not SMALLEST_BOX_PX <= size <= 2 * max(width, height):
        raise RefusedError(f"The box must be from {SMALLEST_BOX_PX} to {2 * max(width, height)} pixels wide.")
    face = cut_face(exhibit, read_image(files.read_verified(exhibit.working_file)), Window(x, y, size, roll))
    face.drawn_by = user
    with transaction.atomic():
        require_annotator(user, exhibit.case)
        check_in_use(Exhibit.objects.select_for_update(no_key=True).get(pk=exhibit.pk))
        _check_is_new(face)
        face.measuring = jobs.enqueue(MEASURE_FACE, user.id, is_bulk=True, face=str(face.id))
        save_face(face)
        log(user, "face.drawn", exhibit, f"Drew face {face.number} on {exhibit}", face=str(face.id))
    return face


@transaction.atomic
def measure(user: User, face: Face) -> None:
    """Queue the measurement of a face that has none."""
    require_annotator(user, face.exhibit.case)
    if face.exhibit.is_scan:
        raise RefusedError("Quality is measured on photos, not on scans.")
    if face.quality is None and not (face.measuring and face.measuring.is_pending):
        face.measuring = jobs.enqueue(MEASURE_FACE, user.id, is_bulk=True, face=str(face.id))
        face.save(update_fields=["measuring"])
        log(user, "face.measured", face.exhibit, f"Measured face {face.number} of {face.exhibit}")


def cut_face(exhibit: Exhibit, image: np.ndarray, box: Window, score: float = 0) -> Face:
    """An unsaved face, with its crop written."""
    content, head = encode_head(image, box)
    crop = files.write(content)
    return Face(
        exhibit=exhibit, crop=crop, crop_box=head, x=box.x, y=box.y, size=box.size, roll=box.roll, score=score
    )


def encode_head(image: np.ndarray, box: Window) -> tuple[bytes, Box]:
    """A JPEG of the head around a face, and where it lies."""
    head = surroundings(box.x, box.y, box.size, image.shape[1], image.shape[0])
    pixels = image[head.top : head.top + head.height, head.left : head.left + head.width]
    return encode_preview(pixels, CROP_PIXELS), head


def face_at(faces: Iterable[Face], box: Window) -> Face | None:
    """The one of them that the box shows too."""
    return next((f for f in faces if np.hypot(f.x - box.x, f.y - box.y) < 0.5 * max(f.size, box.size)), None)


def _check_is_new(face: Face) -> None:
    """Closer than `face_at` asks, since a person marks just those faces that the detector runs together."""
    for other in Face.objects.filter(exhibit=face.exhibit):
        small, large = sorted((face.size, other.size))
        is_aligned = abs((face.roll - other.roll + 180) % 360 - 180) < 60
        if is_aligned and large < 2 * small and np.hypot(face.x - other.x, face.y - other.y) < 0.3 * large:
            raise RefusedError(f"This is face {other.number}, which is marked already. Annotate that one.")


def save_face(face: Face) -> None:
    """Give it the next number. The caller holds the lock on its exhibit."""
    last = Face.objects.filter(exhibit=face.exhibit).aggregate(last=Max("number", default=0))["last"]
    face.number = last + 1
    face.crop.save()
    face.save()
