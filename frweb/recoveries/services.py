import uuid
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import BinaryIO

from django.db import transaction

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.evidence.models import Face
from frweb.files import services as files
from frweb.jobs import services as jobs
from frweb.jobs.models import State
from frweb.recoveries import checks, face_models
from frweb.recoveries.models import RECOVER, Input, Recovery, Sidecar, SidecarKind
from recovery_engine.errors import InputError
from recovery_engine.export.pictures import encode_mask
from recovery_engine.io.sidecars import read_mask, read_points
from recovery_engine.settings import Settings


@transaction.atomic
def start_recovery(
    user: User, case: Case, inputs: Sequence[Input], settings: Settings, confirmed: bool = False
) -> Recovery:
    """Queue a recovery from unsaved inputs, or return the same one if it is already under way."""
    require_examiner(user, case)
    _check(case, inputs, confirmed)
    if inputs[0].face.exhibit.is_scan:
        settings = replace(
            settings, find_occlusion=False, even_light=False, refine=False
        )  # as the engine does
    Case.objects.select_for_update().get(pk=case.pk)  # one at a time takes the next number
    model = face_models.installed_in_use()
    model_sha256 = model.file.sha256 if model else face_models.built_in().sha256
    wanted = (asdict(settings), model_sha256, [(each.face_id, each.marks) for each in inputs])
    for other in case.recoveries.filter(job__state__in=[State.QUEUED, State.RUNNING]):
        its_inputs = [(each.face_id, each.marks) for each in other.inputs.all()]
        if (other.settings, other.model_sha256, its_inputs) == wanted:
            return other
    recovery_id = uuid.uuid4()
    recovery = Recovery.objects.create(
        id=recovery_id,
        case=case,
        number=1 + max(case.recoveries.values_list("number", flat=True), default=0),
        requested_by=user,
        settings=asdict(settings),
        model=model,
        model_sha256=model_sha256,
        job=jobs.enqueue(RECOVER, recovery=str(recovery_id)),
    )
    for number, each in enumerate(inputs, 1):
        each.recovery, each.number = recovery, number
        each.save()
    return recovery


def retry_recovery(user: User, recovery: Recovery) -> None:
    require_examiner(user, recovery.case)
    jobs.retry(recovery)


def add_sidecar(user: User, face: Face, kind: str, name: str, source: BinaryIO) -> Sidecar:
    """Keep a mask or landmark file as it is. Bad input stores nothing."""
    require_examiner(user, face.exhibit.case)
    sidecar = Sidecar(face=face, kind=kind, name=name, uploaded_by=user)
    try:
        if face.exhibit.is_scan:
            raise RefusedError("A scan takes no mask or landmarks.")
        if kind == SidecarKind.MASK:
            checks.check_mask(mask := read_mask(source), face)
            sidecar.preview = files.write(encode_mask(mask))
        else:
            checks.check_landmarks(points := read_points(source), face)
            sidecar.points = points.tolist()
    except (RefusedError, InputError) as error:
        raise RefusedError(f"{name} cannot be used. {error}") from error
    source.seek(0)
    sidecar.file = files.write(source.read())
    with transaction.atomic():
        sidecar.file.save()
        if sidecar.preview:
            sidecar.preview.save()
        sidecar.save()
    return sidecar


def _check(case: Case, inputs: Sequence[Input], confirmed: bool) -> None:
    if any(each.face.exhibit.case_id != case.id for each in inputs):
        raise RefusedError("Every face must be from this case.")
    checks.check_together([each.face for each in inputs])
    if len(inputs) > 1 and not confirmed:
        raise RefusedError(
            "Several photos make one face only once you confirm that they show one person (same_person), "
            "and that no known reference is mixed with a questioned image (known_kept_apart)."
        )
    for each in inputs:
        checks.check_marks(each)
