"""LJSON, as Menpo and landmarker.io write it: (y, x) from 0, and nulls for a point that was not placed."""

import json
from typing import Any

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.io.exchange.marks import EDGES, GROUPS, N_POINTS, Marks, Reading, numbers, reading

# landmarker.io's own "ibug68" template lists these groups in another order than iBUG's.
_LANDMARKER_NAMES = ("chin", "leyebrow", "reyebrow", "nose", "leye", "reye", "mouth")


def read_ljson(document: dict[str, Any]) -> Reading:
    with reading("The LJSON file"):
        found = [_in_ibug_order(points, labels) for points, labels in _point_sets(document)]
    faces = [points for points in found if points.shape == (N_POINTS, 2)]
    others = [points for points in found if points.shape != (N_POINTS, 2)]
    if any(points.shape[1:] == (3,) for points in others) and not faces:
        raise InputError("The LJSON file holds 3D points, which belong to a mesh and not to a photo.")
    return Reading(
        [_marks(points[:, ::-1]) for points in faces],
        [f"A group of {len(points)} points is not a face of {N_POINTS}." for points in others],
    )


def write_ljson(points: np.ndarray, hidden: np.ndarray) -> bytes:
    """Version 2, which both tools read. It has no flag for a hidden point, so that is left unplaced."""
    rows = [
        [None, None] if unseen else row
        for row, unseen in zip(points[:, ::-1].round(3).tolist(), hidden, strict=True)
    ]
    labels = [{"label": name, "mask": list(members)} for name, members in GROUPS.items()]
    document = {"version": 2, "labels": labels, "landmarks": {"points": rows, "connectivity": EDGES}}
    return json.dumps(document).encode()


def _point_sets(document: dict[str, Any]) -> list[tuple[np.ndarray, dict[str, list[int]]]]:
    """Each set of points, with the indices that each of its labels covers."""
    version = f"{float(document['version']):g}"
    if version == "1":
        rows: list[object] = []
        labels = {}
        for group in document["groups"]:
            labels[group["label"]] = list(range(len(rows), len(rows) + len(group["landmarks"])))
            rows += [landmark["point"] for landmark in group["landmarks"]]
        return [(numbers(rows), labels)]
    if version not in ("2", "3"):
        raise InputError(f"LJSON version {version} is not known. Versions 1 to 3 are.")
    return [
        (
            numbers(each["landmarks"]["points"]),
            {row["label"]: row["mask"] for row in each.get("labels") or []},
        )
        for each in ([document] if version == "2" else document["groups"].values())
    ]


def _in_ibug_order(points: np.ndarray, labels: dict[str, list[int]]) -> np.ndarray:
    if points.ndim != 2:
        raise ValueError("its points are not a list of pairs")
    for names in (tuple(GROUPS), _LANDMARKER_NAMES):
        order = [int(index) for name in names for index in labels.get(name, [])]
        if sorted(order) == list(range(len(points))):
            return points[order]
    return points


def _marks(points: np.ndarray) -> Marks:
    missing = np.isnan(points).any(1)
    return Marks(np.where(missing[:, None], np.nan, points), missing)
