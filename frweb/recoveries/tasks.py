import json
from dataclasses import replace
from typing import Any

import skimage.data

from frweb.evidence.persons import check_may_combine
from frweb.evidence.tasks import count_faces
from frweb.files import services as files
from frweb.jobs.handlers import Commit, ReportStage, handles, station
from frweb.recoveries import face_models
from frweb.recoveries.models import RECOVER, Input, Output, Recovery
from frweb.recoveries.services import log
from frweb.recoveries.sources import source_of
from recovery_engine.api.errors import MismatchError
from recovery_engine.api.recovery import Result, recover
from recovery_engine.api.settings import Settings


@handles(RECOVER)
def recover_face(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    recovery = Recovery.objects.get(pk=arguments["recovery"])
    inputs = list(recovery.inputs.all())
    check_may_combine([each.face for each in inputs])
    model = face_models.load(face_models.file_of(recovery), station.device)
    try:
        result = recover(
            source_of(inputs),
            settings=Settings(**recovery.settings),
            model=model,
            on_stage=report_stage,
            allow_mismatch=recovery.mismatch_allowed_by is not None,
        )
    except MismatchError:
        Recovery.objects.filter(pk=recovery.pk).update(is_mismatch=True)
        raise
    recovery.is_mismatch = result.identity.is_mismatch
    contents = _with_face_counts(result, inputs).files()
    recovery.summary = _with_revisions(json.loads(contents["result.json"]), inputs)
    if recovery.is_mismatch:
        recovery.summary["identity_check"]["allowed_by"] = str(recovery.mismatch_allowed_by)
    contents["result.json"] = json.dumps(recovery.summary).encode()
    stored = {name: files.write(content) for name, content in contents.items()}
    recovery.model_sha256 = model.sha256  # an upgrade may have changed the built-in one since the request

    def commit() -> None:
        recovery.save(update_fields=["summary", "model_sha256", "is_mismatch"])
        for name, file in stored.items():
            file.save()
            Output.objects.create(recovery=recovery, name=name, file=file)
        log(None, "recovery.finished", recovery, f"Finished {recovery}", model_sha256=model.sha256)

    return commit


def _warm_up() -> None:
    recover(skimage.data.astronaut()[:240, 105:345], model=face_models.load(None, station.device)).files()


station.warm_ups.append(_warm_up)
station.chores.append(face_models.keep_built_in)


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
        replace(photo, face_number=each.face.number, faces_found=count_faces(each.face.exhibit, photo.image))
        for photo, each in zip(result.photos, inputs, strict=True)
    )
    return replace(result, photos=tuple(photos))
