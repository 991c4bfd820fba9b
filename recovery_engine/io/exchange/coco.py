"""COCO keypoints: (x, y, v) with pixel indices from 0. v is 0 for not labelled, 1 for hidden, 2 for seen."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from recovery_engine.io.exchange.marks import (
    EDGES,
    N_POINTS,
    POINT_NAMES,
    AnnotatedPicture,
    Marks,
    Reading,
    numbers,
    order_by_name,
    reading,
)

_UNLABELLED, _HIDDEN, _SEEN = 0, 1, 2
_INFO = {"description": "Faces with iBUG's 68 points, from frweb"}
_ALL_HIDDEN = "Every keypoint has v=1, which COCO uses for hidden and some tools for seen. All count as seen."


def read_coco(document: dict[str, Any]) -> Reading:
    with reading("The COCO file's list of images"):
        pictures = {str(image["id"]): _picture(image) for image in document["images"]}
        if len(pictures) < len(document["images"]):
            raise ValueError("two images have the same id")
    with reading("The COCO file"):
        names = {str(each["id"]): each.get("keypoints") or [] for each in document.get("categories") or []}
        entries = list(document["annotations"])
    faces, notes = [], []
    for number, entry in enumerate(entries, 1):
        with reading(f"Annotation {number} of the COCO file"):
            if (rows := _keypoints(entry, names.get(str(entry.get("category_id")), []))) is None:
                continue
            if str(entry["image_id"]) not in pictures:
                raise ValueError(f"no image has the id {entry['image_id']}")
            points = np.where(rows[:, 2:] == _UNLABELLED, np.nan, rows[:, :2])
            faces.append(Marks(points, rows[:, 2] != _SEEN, picture=pictures[str(entry["image_id"])]))
    if faces and document.get("info") != _INFO and all(np.all(face.hidden) for face in faces):
        faces = [replace(face, hidden=np.isnan(np.asarray(face.points)).any(1)) for face in faces]
        notes.append(_ALL_HIDDEN)
    if others := len(entries) - len(faces):
        notes.append(f"Annotations that are not a face of {N_POINTS} keypoints: {others}.")
    return Reading(faces, notes)


def write_coco(faces: Iterable[tuple[AnnotatedPicture, np.ndarray, np.ndarray]]) -> bytes:
    """Takes each face's picture, points and hidden flags. COCO has no place for what hides a face."""
    image_ids: dict[AnnotatedPicture, int] = {}
    entries = [
        {
            "id": number,
            "image_id": image_ids.setdefault(picture, len(image_ids) + 1),
            **_entry(points, hidden),
        }
        for number, (picture, points, hidden) in enumerate(faces, 1)
    ]
    images = [
        {
            "id": number,
            "file_name": picture.name,
            **dict(zip(("width", "height"), picture.size or (), strict=False)),
            **picture.hash_field,
        }
        for picture, number in image_ids.items()
    ]
    skeleton = [[start + 1, end + 1] for start, end in EDGES]
    face = {
        "id": 1,
        "name": "face",
        "supercategory": "person",
        "keypoints": POINT_NAMES,
        "skeleton": skeleton,
    }
    document = {
        "info": _INFO,
        "licenses": [],
        "categories": [face],
        "images": images,
        "annotations": entries,
    }
    return json.dumps(document).encode()


def _picture(image: dict[str, Any]) -> AnnotatedPicture:
    stated = image.get("width") and image.get("height")
    size = (int(image["width"]), int(image["height"])) if stated else None
    return AnnotatedPicture.stated(str(image["file_name"]), size, image.get("sha256"))


def _keypoints(entry: dict[str, Any], names: list[object]) -> np.ndarray | None:
    """(68, 3) in iBUG's order, or None if this is something else, such as a body."""
    # COCO-WholeBody keeps the face apart, and its third number is above 0 for any point that can be trusted.
    whole_body = bool(entry.get("face_valid"))
    rows = numbers(entry.get("face_kpts" if whole_body else "keypoints") or [])
    if rows.size != 3 * N_POINTS:
        return None
    rows = rows.reshape(N_POINTS, 3)
    if np.isnan(rows).any():
        raise ValueError("a keypoint is not a number")
    if whole_body:
        rows[:, 2] = np.where(rows[:, 2] > 0, _SEEN, _UNLABELLED)
    elif not np.isin(rows[:, 2], (_UNLABELLED, _HIDDEN, _SEEN)).all():
        raise ValueError("a visibility flag is not 0, 1 or 2")
    elif len(names) == N_POINTS:
        rows = rows[order_by_name(names)]
    return rows if rows[:, 2].any() else None


def _entry(points: np.ndarray, hidden: np.ndarray) -> dict[str, Any]:
    rows = zip(points.round(3).tolist(), hidden, strict=True)
    # Unlike keypoints, boxes are measured from the picture's corner.
    corner, extent = points.min(0) + 0.5, np.ptp(points, axis=0)
    return {
        "category_id": 1,
        "keypoints": [value for point, unseen in rows for value in (*point, _HIDDEN if unseen else _SEEN)],
        "num_keypoints": N_POINTS,
        "bbox": np.r_[corner, extent].round(2).tolist(),
        "area": round(float(extent.prod()), 2),
        "iscrowd": 0,
        "segmentation": [],
    }
