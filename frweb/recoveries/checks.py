"""What can be told to be wrong with a recovery's inputs before the engine runs."""

from collections.abc import Sequence

import numpy as np

from frweb.annotations.checks import check_scribbles
from frweb.core.errors import RefusedError
from frweb.evidence.models import Face
from frweb.evidence.persons import check_may_combine, has_unstated, is_one_person
from frweb.recoveries.models import MAX_INPUTS, Input, SidecarKind
from recovery_engine.api.errors import InputError
from recovery_engine.api.settings import Pose

# Landmarks of a face span about its box. These bounds, in boxes, only catch those of another face or scale.
_FARTHEST_CENTRE, _SPANS = 0.6, (0.4, 2.5)


def check_together(faces: Sequence[Face]) -> None:
    if not 1 <= len(faces) <= MAX_INPUTS:
        raise RefusedError(f"One recovery takes from 1 to {MAX_INPUTS} faces, not {len(faces)}.")
    seen = set()
    for exhibit in (face.exhibit for face in faces):
        if exhibit.is_scan and len(faces) > 1:
            raise RefusedError(f"{exhibit.name} is a scan, which is recovered on its own.")
        if exhibit.original.sha256 in seen:
            raise RefusedError(
                f"Two of the faces come from one photo, {exhibit.name}. Choose one face from each photo."
            )
        seen.add(exhibit.original.sha256)
    check_may_combine(faces)


def confirmations_for(faces: Sequence[Face]) -> set[str]:
    """What the analyst must vouch for, because the case's records do not say it."""
    needs = {"same_person": not is_one_person(faces), "known_kept_apart": has_unstated(faces)}
    return {name for name, is_needed in needs.items() if is_needed and len(faces) > 1}


def check_marks(given: Input) -> None:
    try:
        if given.face.exhibit.is_scan and any(given.marks):
            raise RefusedError("A scan takes no mask, landmarks, scribbles or angles.")
        for kind, sidecar in ((SidecarKind.MASK, given.mask), (SidecarKind.LANDMARKS, given.landmarks)):
            if sidecar and (sidecar.kind, sidecar.face_id) != (kind, given.face_id):
                raise RefusedError(f"{sidecar.name} was not added as the {kind} of this face.")
        if given.revision and (given.revision.face_id, given.revision.line_id) != (given.face_id, None):
            raise RefusedError("The revision must be one of this face's shared annotation.")
        Pose(**given.pose)
        if given.scribbles:
            check_scribbles(given.scribbles, given.face)
    except (RefusedError, InputError) as error:
        raise RefusedError(f"{given}: {error}") from error


def check_mask(mask: np.ndarray, face: Face) -> None:
    exhibit, box = face.exhibit, face.box
    if mask.shape != (exhibit.height, exhibit.width):
        raise RefusedError(
            f"It is {mask.shape[1]} x {mask.shape[0]} pixels, "
            f"but the upright photo is {exhibit.width} x {exhibit.height}."
        )
    if mask[box.top : box.top + box.height, box.left : box.left + box.width].all():
        raise RefusedError("It hides the whole face. White marks what is hidden, and black what is seen.")


def check_landmarks(points: np.ndarray, face: Face) -> None:
    offset = np.hypot(*(points.mean(0) - (face.x, face.y))) / face.size
    span = np.ptp(points, axis=0).max() / face.size
    if not (offset < _FARTHEST_CENTRE and _SPANS[0] < span < _SPANS[1]):
        raise RefusedError(
            "Its points do not outline this face. They must be in pixels of the upright photo."
        )
