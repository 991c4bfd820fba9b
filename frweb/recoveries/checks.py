"""What can be told to be wrong with a recovery's inputs before the engine runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from frweb.core.errors import RefusedError
from frweb.evidence.models import Face
from frweb.recoveries.models import MAX_INPUTS, Input, SidecarKind
from recovery_engine.errors import InputError
from recovery_engine.settings import Pose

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


def check_marks(given: Input) -> None:
    try:
        if given.face.exhibit.is_scan and any(given.marks):
            raise RefusedError("A scan takes no mask, landmarks, scribbles or angles.")
        for kind, sidecar in ((SidecarKind.MASK, given.mask), (SidecarKind.LANDMARKS, given.landmarks)):
            if sidecar and (sidecar.kind, sidecar.face_id) != (kind, given.face_id):
                raise RefusedError(f"{sidecar.name} was not added as the {kind} of this face.")
        Pose(**given.pose)
        if given.scribbles:
            _check_scribbles(given.scribbles, given.face)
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


def _check_scribbles(strokes: list[dict[str, Any]], face: Face) -> None:
    exhibit, on_face = face.exhibit, False
    for number, stroke in enumerate(strokes, 1):
        points = np.array(stroke["points"])
        if not ((points >= -0.5) & (points <= np.subtract(exhibit.pixel_size, 0.5))).all():
            raise RefusedError(
                f"Stroke {number} leaves the photo of {exhibit.width} x {exhibit.height} pixels."
            )
        if not 1 <= stroke["width"] <= face.size:
            raise RefusedError(f"Stroke {number} must be from 1 to {int(face.size)} pixels wide.")
        # By its bounds, as a straight stroke may cross the face with no point on it.
        nearest = np.clip((face.x, face.y), points.min(0), points.max(0))
        on_face |= stroke["kind"] == "hidden" and np.abs(nearest - (face.x, face.y)).max() < 0.75 * face.size
    if not on_face:
        raise RefusedError("The scribbles need a “hidden” stroke over what hides this face.")
