"""What can be told to be wrong with an annotation, or with strokes, before anything is stored or run."""

from typing import Any

import numpy as np

from frweb.annotations.content import N_POINTS, Content
from frweb.core.errors import RefusedError
from frweb.evidence.models import Face

# A brush makes two runs a row. Only noise, such as a dithered picture, makes this many.
MAX_RUNS = 200_000


def check_content(content: Content, face: Face) -> None:
    width, height = face.exhibit.pixel_size
    if len(content.points) != N_POINTS:
        raise RefusedError(f"An annotation has {N_POINTS} points, not {len(content.points)}.")
    # A face may run off the frame, and its points with it.
    reach = 2 * face.size
    for number, point in enumerate(content.points, 1):
        if not (-reach <= point.x <= width + reach and -reach <= point.y <= height + reach):
            raise RefusedError(f"Point {number} is far outside the photo of {width} x {height} pixels.")
        if point.sigma is not None and not 0 <= point.sigma <= max(width, height):
            raise RefusedError(f"The sigma of point {number} must be from 0 to {max(width, height)} pixels.")
    if len(content.runs) > MAX_RUNS:
        raise RefusedError("The hidden area is too speckled to store. Give it as solid patches.")
    if sum(content.runs) > width * height:
        raise RefusedError(f"The hidden area runs past the end of the photo of {width} x {height} pixels.")


def check_scribbles(strokes: list[dict[str, Any]], face: Face) -> None:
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
