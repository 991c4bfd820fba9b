"""Annotations from other tools, put on the faces that they are for and on no other."""

import hashlib
import io
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, BinaryIO
from uuid import UUID

import numpy as np
from django.db import transaction
from django.urls import reverse

from frweb.accounts.models import User
from frweb.annotations import services as annotations
from frweb.annotations.models import Origin, Revision
from frweb.annotations.selectors import head_of
from frweb.audit.services import record
from frweb.cases.models import Case
from frweb.cases.services import require_annotator, require_examiner
from frweb.core.errors import RefusedError
from frweb.evidence.models import Exhibit, ExhibitKind, Face
from frweb.evidence.selectors import exhibits
from frweb.files import services as files
from frweb.jobs import services as jobs
from frweb.reviews.file_names import Photos, check_size, is_named_for
from frweb.reviews.models import IMPORT_ANNOTATIONS, Import, name_of
from recovery_engine.api.errors import InputError
from recovery_engine.api.formats import (
    AnnotatedPicture,
    Marks,
    check_layout,
    nearest_box,
    read_annotations,
    read_bytes,
)

MOST_FACES = 5000
# Formats round to a hundredth of a pixel, so a point that comes back this close was not moved.
_UNMOVED_PX = 0.011
CHANGED, UNCHANGED, LEFT_OUT = OUTCOMES = "changed", "unchanged", "left_out"
_SAY_SO = "If it is for this photo all the same, say so and try again."
_OFF_THE_FACE = (
    "The points outline no face that is marked in this photo. They may be for another, or a resized copy."
)


@dataclass(frozen=True)
class Outcome:
    """What became of one face in a file."""

    name: str
    outcome: str
    text: str
    face: str | None = None


def import_face(
    user: User, face: Face, name: str, source: BinaryIO, any_name: bool = False
) -> dict[str, Any]:
    """`any_name` says that the file is for this photo, though it calls the photo something else."""
    require_annotator(user, face.exhibit.case)
    content = read_bytes(source)
    found = read_annotations(io.BytesIO(content), name)
    on_photo = _on_photo(user, face.exhibit, found.faces, any_name)
    owners = [_face_under(marks, face.exhibit) if marks.points is not None else face for marks in on_photo]
    own = [marks for marks, owner in zip(on_photo, owners, strict=True) if owner == face]
    if len(own) > 1:
        raise RefusedError(f"The file holds {len(own)} annotations of this face. Keep one, and try again.")
    if not own:
        other = next(filter(None, owners), None)
        raise RefusedError(
            f"The points lie on face {other.number} of this photo." if other else _OFF_THE_FACE
        )
    notes = list(found.passed_over)
    if len(found.faces) > 1:
        notes.append(f"Other faces in the file, which were not imported: {len(found.faces) - 1}.")
    if own[0].picture is None and not (any_name or is_named_for(face.exhibit, name)):
        raise RefusedError(f"“{name}” is not named for this photo, “{face.exhibit.name}”. {_SAY_SO}")
    return {"faces": [asdict(_apply(user, face, own[0], _origin(name, content)))], "notes": notes}


def start_import(user: User, case: Case, name: str, source: BinaryIO) -> Import:
    """Queue a file of many faces. One that cannot be read is refused at once."""
    require_examiner(user, case)
    content = read_bytes(source)
    faces = read_annotations(io.BytesIO(content), name).faces
    if any(marks.picture is None for marks in faces):
        raise RefusedError("This format does not name its photo. Open the face, and import the file there.")
    if len(faces) > MOST_FACES:
        raise RefusedError(f"The file holds {len(faces)} faces, and an import takes {MOST_FACES} at most.")
    row = Import(case=case, user=user, name=name, file=files.write(content), n_faces=len(faces))
    with transaction.atomic():
        require_examiner(user, case)  # again, since the role or the case may have changed
        row.file.save()
        row.job = jobs.enqueue(IMPORT_ANNOTATIONS, user.id, is_bulk=True, id=str(row.id))
        row.save()
        text, url = f"Imported annotations from {name}", reverse("case-tasks", args=[case.id])
        record(user, "annotations.imported", case.id, row.id, text, url, sha256=row.file.sha256)
    return row


@transaction.atomic
def cancel_import(user: User, row: Import) -> None:
    require_examiner(user, row.case)
    jobs.cancel_for(user, row)
    record(user, "import.cancelled", row.case_id, row.id, f"Cancelled the import of {row}")


@transaction.atomic
def retry_import(user: User, row: Import) -> None:
    require_examiner(user, row.case)
    jobs.retry(row)
    record(user, "import.retried", row.case_id, row.id, f"Went on with the import of {row}")


def run_import(row: Import, report_done: Callable[[int], None]) -> dict[str, Any]:
    content = files.read_verified(row.file)
    found, origin = read_annotations(content, row.name), _origin(row.name, content.getvalue())
    photos, outcomes, matches = _photos(row.user, row.case), [], []
    for marks in found.faces:
        picture = marks.picture or AnnotatedPicture(row.name, None)
        try:
            exhibit, is_exact = photos.find(picture)
            matches += [(face, marks, picture.name, is_exact) for face in _faces_for(marks, exhibit)]
        except RefusedError as error:
            outcomes.append(Outcome(picture.name, LEFT_OUT, str(error)))
    claims = Counter(face for face, *_ in matches)
    saved_before = _saved_by_earlier_attempts(row, origin)
    for done, (face, marks, name, is_exact) in enumerate(matches):
        report_done(done)
        if number := saved_before.get(face.id):
            outcomes.append(Outcome(name_of(face), CHANGED, f"Saved as revision {number}.", str(face.id)))
            continue
        try:
            if claims[face] > 1:
                raise RefusedError(f"The file holds {claims[face]} annotations of face {face.number}.")
            outcomes.append(
                _apply(row.user, face, marks, origin, "" if is_exact else f"The file calls it “{name}”.")
            )
        except (RefusedError, InputError) as error:
            outcomes.append(Outcome(name, LEFT_OUT, str(error), str(face.id)))
    outcomes.sort(key=lambda each: (LEFT_OUT, CHANGED, UNCHANGED).index(each.outcome))
    return {"faces": [asdict(each) for each in outcomes], "notes": found.passed_over}


def _saved_by_earlier_attempts(row: Import, origin: str) -> dict[UUID, int]:
    """Each face's revision. To save it again would undo what an annotator has done since."""
    since = Revision.objects.filter(face__exhibit__case=row.case, created_at__gte=row.created_at)
    return dict(
        since.filter(origin=Origin.IMPORT, author=row.user, note=origin).values_list("face", "number")
    )


def _photos(user: User, case: Case) -> Photos:
    return Photos(exhibits(user).filter(case=case, kind=ExhibitKind.PHOTO))


def _origin(name: str, content: bytes) -> str:
    return f"From {name[:160]}, SHA-256 {hashlib.sha256(content).hexdigest()}"


def _on_photo(user: User, exhibit: Exhibit, faces: list[Marks], any_name: bool) -> list[Marks]:
    pictures = {marks.picture for marks in faces if marks.picture}
    if not pictures:
        return faces
    photos = _photos(user, exhibit.case)
    own = {picture for picture in pictures if exhibit in photos.named(picture)[0]}
    if not own and len(pictures) > 1:
        raise RefusedError(f"None of the {len(pictures)} photos in the file is named “{exhibit.name}”.")
    if not (own or any_name):
        other = pictures.pop().name
        which = f"“{other}”, and this photo is “{exhibit.name}”"
        which = "another photo of this name" if other == exhibit.name else which
        raise RefusedError(f"The file is for {which}. {_SAY_SO}")
    if len(own) > 1:
        raise RefusedError(
            f"{len(own)} photos in the file could be “{exhibit.name}”. Keep one, and try again."
        )
    picture = (own or pictures).pop()
    check_size(picture, exhibit)
    return [marks for marks in faces if marks.picture == picture]


def _face_under(marks: Marks, exhibit: Exhibit) -> Face | None:
    faces = list(exhibit.faces.all())
    boxes = [(face.x, face.y, face.size) for face in faces]
    # A box that was drawn by hand may be far larger or smaller than the face.
    for revision in filter(None, [head_of(face, None) for face in faces if face.drawn_by_id]):
        low, high = revision.points68.min(0), revision.points68.max(0)
        faces.append(revision.face)
        boxes.append((*(low + high) / 2, (high - low).max()))
    index = None if marks.points is None else nearest_box(marks.points, boxes)
    return None if index is None else faces[index]


def _faces_for(marks: Marks, exhibit: Exhibit) -> list[Face]:
    """A hidden area that comes without landmarks is for every face of its photo."""
    found = list(exhibit.faces.all() if marks.points is None else filter(None, [_face_under(marks, exhibit)]))
    if not found:
        raise RefusedError(_OFF_THE_FACE)
    return found


def _apply(user: User, face: Face, marks: Marks, origin: str, remark: str = "") -> Outcome:
    head = annotations.current_revision(user, face)
    landmarks = {} if marks.points is None else _landmarks(marks.points, marks.hidden, head)
    mask = marks.mask() if marks.mask else None
    saved = annotations.save_whole(user, face, Origin.IMPORT, mask=mask, note=origin, **landmarks)
    text = (
        "Nothing changed: the file matches the present annotation."
        if saved == head
        else _changes(head, saved)
    )
    return Outcome(
        name_of(face), UNCHANGED if saved == head else CHANGED, f"{text} {remark}".strip(), str(face.id)
    )


def _landmarks(given: np.ndarray, hidden: np.ndarray | None, head: Revision) -> dict[str, Any]:
    """A point that does not move keeps its record, so that a round trip passes none off as a person's."""
    moved = np.abs(given - head.points68).max(1) > _UNMOVED_PX
    points = np.where(moved[:, None], given, head.points68)
    if moved.any():
        check_layout(points)
    return {
        "points68": points,
        "hidden": head.hidden if hidden is None else hidden,
        "by_person": moved | head.placed,
        "sigma": np.where(moved, np.nan, np.array([point.sigma for point in head.landmarks], float)),
    }


def _changes(before: Revision, after: Revision) -> str:
    shifts = np.linalg.norm(after.points68 - before.points68, axis=1)
    sentences = [f"Saved as revision {after.number}."]
    if shifts.any():
        sentences.append(f"Points moved: {np.count_nonzero(shifts)}, by up to {shifts.max():.1f} px.")
    if (after.hidden != before.hidden).any():
        sentences.append(f"Points now marked hidden: {after.hidden.sum()}.")
    if after.mask != before.mask:
        sentences.append(
            "The hidden area was replaced." if after.mask.runs else "The hidden area was cleared."
        )
    return " ".join(sentences)
