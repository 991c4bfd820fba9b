"""Makes revisions of the mask files, landmark files and scribbles that recoveries once took.

Each is in a closed line of its own, so that no face's shared annotation changes.
"""

import contextlib
import hashlib
import json
import uuid
from typing import Any

import cv2
import numpy as np
from django.apps.registry import Apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import migrations
from django.db.models import Q
from PIL import Image

from frweb.annotations.content import N_POINTS, runs_of


def convert(apps: Apps, editor: object) -> None:
    sidecars = apps.get_model("recoveries.Sidecar").objects.all()
    for sidecar in sidecars:
        user = sidecar.uploaded_by
        points = _points(sidecar.points, user) or _unplaced(sidecar.face)
        _add(
            apps,
            sidecar,
            user,
            points,
            _runs(sidecar.preview),
            sidecar.preview and user,
            sidecar.name,
            sidecar.file,
        )
    with_marks = Q(mask__isnull=False) | Q(landmarks__isnull=False) | ~Q(scribbles=[])
    for given in apps.get_model("recoveries.Input").objects.filter(with_marks):
        _convert_input(apps, given)
    previews = list(sidecars.exclude(preview=None).values_list("preview", flat=True))
    sidecars.update(preview=None)
    for preview in previews:
        apps.get_model("files.Discarded").objects.create(id=preview)
        apps.get_model("files.StoredFile").objects.filter(pk=preview).delete()


def _convert_input(apps: Apps, given: Any) -> None:
    recovery, earlier = given.recovery, given.revision
    user, summary = recovery.requested_by, recovery.summary
    if given.landmarks:
        points = _points(given.landmarks.points, given.landmarks.uploaded_by)
    elif earlier:
        points = earlier.points
    elif summary:
        points = _points([summary, *summary["other_views"]][given.number - 1]["landmarks"], None)
    else:
        points = _unplaced(given.face)

    used = recovery.outputs.filter(
        name="mask.png" if given.number == 1 else f"mask-{given.number}.png"
    ).first()
    drawn_by = user if given.mask or given.scribbles else earlier and earlier.mask.drawn_by
    if summary:
        runs = _runs(used and used.file)
    elif given.mask or given.scribbles:
        runs = _runs(given.mask and given.mask.preview, given.scribbles, given.face.exhibit)
    else:
        runs = earlier.mask.runs if earlier else []

    note, source = f"As given to recovery {recovery.number}", None
    if given.scribbles:
        note, source = (
            f"scribbles-of-recovery-{recovery.number}.json",
            _stored(apps, json.dumps(given.scribbles).encode()),
        )
    given.revision = _add(
        apps, given, user, points, runs, drawn_by, note, source, earlier and earlier.returned_by
    )
    given.save(update_fields=["revision"])


def _add(
    apps: Apps,
    old: Any,
    user: Any,
    points: list,
    runs: list,
    drawn_by: Any,
    note: str,
    source: Any,
    returned_by: Any = None,
) -> Any:
    revisions = apps.get_model("annotations.Revision").objects
    revision = revisions.create(
        id=old.id,
        face=old.face,
        line=apps.get_model("annotations.Line").objects.create(
            face=old.face, user=user, is_open=False, is_locked=True
        ),
        number=2,
        author=user,
        origin="import",
        note=note,
        source=source,
        points=points,
        mask=apps.get_model("annotations.Mask").objects.create(face=old.face, runs=runs, drawn_by=drawn_by),
        returned_by=returned_by,
        is_kept=True,
        changed_points=[index for index, point in enumerate(points) if point["placed"]],
        changed_mask=drawn_by is not None,
    )
    revisions.filter(pk=revision.pk).update(created_at=old.created_at)
    return revision


def _points(places: list, user: Any) -> list[dict]:
    rest = {"hidden": False, "placed": user is not None, "sigma": None, "by": user.username if user else ""}
    return [{"x": x, "y": y, **rest} for x, y in places]


def _unplaced(face: Any) -> list[dict]:
    """The model's own points if it has made any. A recovery finds anew those that nobody placed."""
    automatic = face.revisions.filter(origin="automatic").first()
    return automatic.points if automatic else _points([(face.x, face.y)] * N_POINTS, None)


def _runs(picture: Any, strokes: list | tuple = (), exhibit: Any = None) -> list[int]:
    mask = np.zeros((exhibit.height, exhibit.width), np.uint8) if exhibit else None
    # A lost or damaged file is for `frweb verify` to report, and must not stop the upgrade.
    if picture:
        with contextlib.suppress(OSError), default_storage.open(_key(picture.id)) as file:
            mask = np.array(Image.open(file).convert("L"))
    for stroke in strokes:
        line = np.round([*stroke["points"], stroke["points"][-1]]).astype(np.int32)
        cv2.polylines(
            np.asarray(mask), [line], False, (255 * (stroke["kind"] == "hidden"),), round(stroke["width"])
        )
    return list(runs_of(mask))


def _stored(apps: Apps, content: bytes) -> Any:
    files = apps.get_model("files.StoredFile").objects
    stored = files.create(sha256=hashlib.sha256(content).hexdigest(), size=len(content))
    default_storage.save(_key(stored.id), ContentFile(content))
    return stored


def _key(file_id: uuid.UUID) -> str:
    return f"{file_id.hex[:2]}/{file_id.hex}"


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0002_revision_source"),
        ("files", "0002_discarded"),
        ("recoveries", "0004_mismatch_and_built_in"),
    ]

    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
