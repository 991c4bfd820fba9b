import json
from dataclasses import replace
from typing import Any

import skimage.data

from frweb.annotations.assistance import annotated_view, bare_view, draw_scribbles
from frweb.evidence.persons import check_may_combine
from frweb.files import services as files
from frweb.jobs.handlers import Commit, ReportStage, handles, station
from frweb.recoveries import face_models
from frweb.recoveries.models import RECOVER, Input, Output, Recovery
from frweb.recoveries.services import log
from recovery_engine.inputs import View
from recovery_engine.io import sidecars
from recovery_engine.io.scans import Scan, read_scan
from recovery_engine.pipeline import recover
from recovery_engine.result import Result
from recovery_engine.settings import Pose, Settings


@handles(RECOVER)
def recover_face(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    recovery = Recovery.objects.get(pk=arguments["recovery"])
    inputs = list(recovery.inputs.all())
    check_may_combine([each.face for each in inputs])
    model = face_models.load(recovery.model, station.device)
    result = recover(
        _source(inputs), settings=Settings(**recovery.settings), model=model, on_stage=report_stage
    )
    contents = _with_face_counts(result, inputs).files()
    recovery.summary = _with_revisions(json.loads(contents["result.json"]), inputs)
    contents["result.json"] = json.dumps(recovery.summary).encode()
    stored = {name: files.write(content) for name, content in contents.items()}
    recovery.model_sha256 = model.sha256  # an upgrade may have changed the built-in one since the request

    def commit() -> None:
        recovery.save(update_fields=["summary", "model_sha256"])
        for name, file in stored.items():
            file.save()
            Output.objects.create(recovery=recovery, name=name, file=file)
        log(None, "recovery.finished", recovery, f"Finished {recovery}", model_sha256=model.sha256)

    return commit


def _warm_up() -> None:
    recover(skimage.data.astronaut()[:240, 105:345], model=face_models.load(None, station.device)).files()


station.warm_ups.append(_warm_up)


def _source(inputs: list[Input]) -> Scan | list[View]:
    first = inputs[0].face.exhibit
    if first.is_scan:
        return read_scan(files.read_verified(first.original), first.name)
    return [_view(each) for each in inputs]


def _view(given: Input) -> View:
    face, revision = given.face, given.revision
    source = files.read_verified(face.exhibit.working_file)
    view = annotated_view(face, source, revision.content) if revision else bare_view(face, source)
    if revision and given.uses_annotated_mask:
        is_vouched_for = revision.mask.drawn_by_id or revision.checked_by_id
        view = replace(view, mask_source="annotated" if is_vouched_for else "found")
    else:
        view = replace(
            view, mask=sidecars.read_mask(files.read_verified(given.mask.file)) if given.mask else None
        )
    if given.landmarks:
        points = sidecars.read_points(files.read_verified(given.landmarks.file))
        view = replace(view, points68=points, placed=None, hidden=None, sigma=None)
    scribbles = draw_scribbles(given.scribbles, *face.exhibit.pixel_size) if given.scribbles else None
    return replace(view, scribbles=scribbles, pose=Pose(**given.pose))


def _with_revisions(summary: dict[str, Any], inputs: list[Input]) -> dict[str, Any]:
    """So that result.json says, wherever it goes, whether a person checked what it was made from."""
    for recipe, each in zip(summary["recipe"]["inputs"], inputs, strict=True):
        recipe["revision"] = each.revision and {"id": str(each.revision.id), "number": each.revision.number}
        recipe["checked_by"] = each.checked_by and each.checked_by.username
        recipe["returned_by"] = each.returned_by and each.returned_by.username
    return summary


def _with_face_counts(result: Result, inputs: list[Input]) -> Result:
    """Given a box, the engine looks for no other face. Told of them, it says so in its notes and recipe."""
    photos = (
        replace(photo, face_number=each.face.number, faces_found=each.face.exhibit.faces.count())
        for photo, each in zip(result.photos, inputs, strict=True)
    )
    return replace(result, photos=tuple(photos))
