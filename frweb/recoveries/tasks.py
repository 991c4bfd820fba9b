import functools
import json
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.jobs.handlers import Commit, ReportStage, handles
from frweb.recoveries.models import RECOVER, Input, Output, Recovery
from recovery_engine.inputs import View
from recovery_engine.io import sidecars
from recovery_engine.io.scans import Scan, read_scan
from recovery_engine.model.face_model import FaceModel, decode_model, default_model
from recovery_engine.perception.detection import Detection
from recovery_engine.pipeline import recover
from recovery_engine.result import Result
from recovery_engine.settings import Pose, Settings

STROKE_VALUES = {"hidden": sidecars.HIDDEN, "face": sidecars.FACE}


@handles(RECOVER)
def recover_face(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    recovery = Recovery.objects.get(pk=arguments["recovery"])
    inputs = list(recovery.inputs.all())
    model = _installed_model(recovery.model.file) if recovery.model else default_model()
    result = recover(
        _source(inputs), settings=Settings(**recovery.settings), model=model, on_stage=report_stage
    )
    contents = _with_face_counts(result, inputs).files()
    stored = {name: files.write(content) for name, content in contents.items()}
    recovery.summary = json.loads(contents["result.json"])
    recovery.model_sha256 = model.sha256  # an upgrade may have changed the built-in one since the request

    def commit() -> None:
        recovery.save(update_fields=["summary", "model_sha256"])
        for name, file in stored.items():
            file.save()
            Output.objects.create(recovery=recovery, name=name, file=file)

    return commit


def draw_scribbles(strokes: list[dict[str, Any]], width: int, height: int) -> np.ndarray:
    """The (height, width) strokes that the engine takes. Later ones cover earlier ones."""
    picture = np.zeros((height, width), np.uint8)
    for stroke in strokes:
        # With its last point twice, a stroke of one point is a dot.
        points = np.round([*stroke["points"], stroke["points"][-1]]).astype(np.int32)
        cv2.polylines(picture, [points], False, (STROKE_VALUES[stroke["kind"]],), round(stroke["width"]))
    return picture


@functools.lru_cache(maxsize=1)
def _installed_model(file: StoredFile) -> FaceModel:
    return decode_model(files.read_verified(file).getvalue(), "The installed face model")


def _source(inputs: list[Input]) -> Scan | list[View]:
    first = inputs[0].face.exhibit
    if first.is_scan:
        return read_scan(files.read_verified(first.original), first.name)
    return [_view(each) for each in inputs]


def _view(given: Input) -> View:
    face, exhibit = given.face, given.face.exhibit
    return View(
        files.read_verified(exhibit.original),
        face=Detection(x=face.x, y=face.y, size=face.size, roll=face.roll, score=face.score),
        mask=sidecars.read_mask(files.read_verified(given.mask.file)) if given.mask else None,
        scribbles=draw_scribbles(given.scribbles, *exhibit.pixel_size) if given.scribbles else None,
        points68=sidecars.read_points(files.read_verified(given.landmarks.file)) if given.landmarks else None,
        pose=Pose(**given.pose),
    )


def _with_face_counts(result: Result, inputs: list[Input]) -> Result:
    """Given a box, the engine looks for no other face. Told of them, it says so in its notes and recipe."""
    photos = (
        replace(photo, face_number=each.face.number, faces_found=each.face.exhibit.faces.count())
        for photo, each in zip(result.photos, inputs, strict=True)
    )
    return replace(result, photos=tuple(photos))
