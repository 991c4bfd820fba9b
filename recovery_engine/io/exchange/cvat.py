"""CVAT for images 1.1. Its coordinates run from the picture's corner, half a pixel before frweb's."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import cv2
import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from recovery_engine.errors import InputError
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

FACE_LABEL, HIDDEN_LABEL = "face", "hidden"
MAX_SHAPES = 1000
_HIDDEN_LABELS = (HIDDEN_LABEL, "hidden area", "occlusion", "occluder")
_CORNER = 0.5
_FRACTION_BITS = 4


def read_cvat(content: bytes) -> Reading:
    try:
        root = ElementTree.fromstring(content)
    except DefusedXmlException as error:
        raise InputError("The XML file declares entities, which CVAT's files do not.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"The XML file cannot be read: {error}.") from error
    if root.tag != "annotations":
        raise InputError("The XML file is not CVAT's: its root is not <annotations>.")
    if root.find("track") is not None:
        raise InputError("This is “CVAT for video”. Export the task as “CVAT for images”.")
    # Where the task has the label, a face without such a shape has nothing hidden.
    has_label = any(_means_hidden(name.text) for name in root.iterfind("meta//label/name"))
    faces: list[Marks] = []
    others: Counter[str] = Counter()
    for number, image in enumerate(root.iterfind("image"), 1):
        with reading(f"Image {number} of the CVAT file"):
            faces += _faces_in(image, has_label, others)
    return Reading(
        faces,
        [f"Shapes of {kind}, which are not a face or a hidden area: {n}." for kind, n in others.items()],
    )


def write_cvat(faces: Iterable[tuple[AnnotatedPicture, np.ndarray, np.ndarray, np.ndarray]]) -> bytes:
    """Takes each face's picture, points, hidden flags and mask. A face's shapes form one group."""
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    task = SubElement(SubElement(root, "meta"), "task")
    SubElement(task, "mode").text = "annotation"
    labels = SubElement(task, "labels")
    images: dict[AnnotatedPicture, Element] = {}
    for group, (picture, points, hidden, mask) in enumerate(faces, 1):
        if group == 1:
            _declare_labels(labels, points)
        if picture not in images:
            size = {"width": str(mask.shape[1]), "height": str(mask.shape[0])}
            name = "".join(filter(str.isprintable, picture.name))  # XML cannot hold control characters
            images[picture] = SubElement(
                root, "image", {"id": str(len(images)), "name": name, **size, **picture.hash_field}
            )
        shared = {"source": "file", "z_order": "0", "group_id": str(group)}
        skeleton = SubElement(images[picture], "skeleton", {"label": FACE_LABEL, **shared})
        for name, (x, y), unseen in zip(POINT_NAMES, points + _CORNER, hidden, strict=True):
            flags = {"source": "file", "outside": "0", "occluded": str(int(unseen))}
            SubElement(skeleton, "points", {"label": name, **flags, "points": f"{x:.3f},{y:.3f}"})
        if mask.any():
            SubElement(
                images[picture], "mask", {"label": HIDDEN_LABEL, "occluded": "0", **shared, **_runs(mask)}
            )
    SubElement(task, "size").text = str(len(images))
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True)


def _means_hidden(label: str | None) -> bool:
    return (label or "").strip().lower().replace("_", " ") in _HIDDEN_LABELS


def _faces_in(image: Element, has_label: bool, others: Counter[str]) -> list[Marks]:
    size = int(image.attrib["width"]), int(image.attrib["height"])
    picture, found, areas = AnnotatedPicture.stated(image.attrib["name"], size, image.get("sha256")), [], []
    for shape in image:
        if shape.tag in ("mask", "polygon") and _means_hidden(shape.get("label")):
            areas.append(shape)
        elif (landmarks := _landmarks(shape)) is not None:
            found.append((shape.get("group_id"), *landmarks))
        else:
            others[f"the label “{shape.get('label', shape.tag)[:100]}”"] += 1
    if max(len(areas), len(found)) > MAX_SHAPES:
        raise InputError(f"“{picture.name}” is over the limit of {MAX_SHAPES:,} faces or hidden areas.")
    if areas and not found:
        return [Marks(mask=functools.partial(_paint, areas, size), picture=picture)]
    faces, groups = [], {group for group, _, _ in found} - {None}
    for group, points, hidden in found:
        # An area that is grouped with no face hides them all.
        own = [area for area in areas if area.get("group_id") == group or area.get("group_id") not in groups]
        mask = functools.partial(_paint, own, size) if own or has_label else None
        faces.append(Marks(points, hidden, mask, picture))
    return faces


def _landmarks(shape: Element) -> tuple[np.ndarray, np.ndarray | None] | None:
    """A skeleton of 68 elements, which come in any order, or one shape of 68 points, which has no flags."""
    if shape.tag == "points" and len(points := _vertices(shape)) == N_POINTS:
        return points, None
    elements = shape.findall("points")
    if shape.tag != "skeleton" or len(elements) != N_POINTS:
        return None
    elements = [elements[index] for index in order_by_name([each.attrib["label"] for each in elements])]
    outside, occluded = (
        np.array([_flag(each, name) for each in elements]) for name in ("outside", "occluded")
    )
    points = np.vstack([_vertices(each) for each in elements]).reshape(N_POINTS, 2)
    return None if outside.all() else (np.where(outside[:, None], np.nan, points), outside | occluded)


def _flag(element: Element, name: str) -> bool:
    if (value := element.get(name, "0").strip()) not in ("0", "1"):
        raise ValueError(f"{name} is “{value}”, not 0 or 1")
    return value == "1"


def _vertices(shape: Element) -> np.ndarray:
    pairs = numbers([pair.split(",") for pair in shape.attrib["points"].split(";")])
    if pairs.shape[1] != 2 or np.isnan(pairs).any():
        raise ValueError("its points are not pairs like 12.5,40")
    return pairs - _CORNER


def _paint(areas: list[Element], size: tuple[int, int]) -> np.ndarray:
    mask = np.zeros(size[::-1], bool)
    with reading("A hidden area of the CVAT file"):
        for area in areas:
            if area.tag == "polygon":
                corners = (_vertices(area) * 2**_FRACTION_BITS).round().astype(np.int32)
                cv2.fillPoly(mask.view(np.uint8), [corners], (1,), shift=_FRACTION_BITS)
                continue
            left, top, width, height = (int(area.attrib[name]) for name in ("left", "top", "width", "height"))
            runs = np.array(area.attrib["rle"].split(","), int)
            window = mask[max(top, 0) : top + height, max(left, 0) : left + width]
            if window.shape != (height, width) or sum(runs.tolist()) != window.size or runs.min() < 0:
                raise ValueError("its runs do not fill a box inside the picture")
            window |= np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
    return mask


def _runs(mask: np.ndarray) -> dict[str, str]:
    """The mask's bounding box, row by row, as the lengths of runs that start with background."""
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    window = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    changes = np.flatnonzero(np.diff(window.ravel(), prepend=False))
    runs = (end - start for start, end in itertools.pairwise([0, *changes, window.size]))
    box = {"left": columns[0], "top": rows[0], "width": window.shape[1], "height": window.shape[0]}
    return {"rle": ", ".join(map(str, runs)), **{name: str(value) for name, value in box.items()}}


def _declare_labels(labels: Element, points: np.ndarray) -> None:
    """CVAT draws a skeleton from an SVG that is 100 units square, here laid out like the first face."""
    places = 5 + 90 * (points - points.min(0)) / max(np.ptp(points, axis=0).max(), 1)
    lines = [
        '<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" '.format(*places[start], *places[end])
        + f'data-type="edge" data-node-from="{start + 1}" data-node-to="{end + 1}"></line>'
        for start, end in EDGES
    ]
    circles = [
        f'<circle r="0.75" cx="{x:.1f}" cy="{y:.1f}" data-type="element node" '
        f'data-element-id="{name}" data-node-id="{name}" data-label-name="{name}"></circle>'
        for name, (x, y) in zip(POINT_NAMES, places, strict=True)
    ]
    declared = [
        {"name": FACE_LABEL, "type": "skeleton", "svg": "\n".join(lines + circles)},
        *({"name": name, "type": "points", "parent": FACE_LABEL} for name in POINT_NAMES),
        {"name": HIDDEN_LABEL, "type": "any"},
    ]
    for fields in declared:
        label = SubElement(labels, "label")
        for tag, text in {**fields, "attributes": ""}.items():
            SubElement(label, tag).text = text
