import io
import json
import zipfile

import numpy as np
import pytest
from defusedxml import ElementTree

from recovery_engine.errors import InputError
from recovery_engine.io.exchange import files
from recovery_engine.io.exchange.coco import write_coco
from recovery_engine.io.exchange.cvat import write_cvat
from recovery_engine.io.exchange.ljson import write_ljson
from recovery_engine.io.exchange.marks import AnnotatedPicture
from recovery_engine.io.exchange.matching import check_layout, nearest_box
from tests.landmarks import portrait_face

PICTURE = AnnotatedPicture("Zoë & <김>.jpg", (40, 30))
POINTS = np.column_stack([np.arange(68) * 0.5 + 1.25, np.arange(68) * 0.25 + 3])
HIDDEN = np.isin(np.arange(68), [4, 50])


def read(content, name):
    content = json.dumps(content) if isinstance(content, dict) else content
    return files.read_annotations(io.BytesIO(content.encode() if isinstance(content, str) else content), name)


def only(content, name):
    (face,) = read(content, name).faces
    return face


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in members.items():
            archive.writestr(name, each)
    return content.getvalue()


def cvat(shapes, labels=("face",)):
    declared = "".join(f"<label><name>{name}</name><type>any</type></label>" for name in labels)
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version>'
        f"<meta><job><id>7</id><labels>{declared}</labels></job></meta>"
        f'<image id="0" name="day 1/a.jpg" width="40" height="30">{shapes}</image></annotations>'
    )


def skeleton(order, flags=None):
    flags = dict.fromkeys(range(68), 'outside="0" occluded="0"') | (flags or {})
    elements = "".join(
        f'<points label="{index + 1}" source="manual" {flags[index]} '
        f'points="{POINTS[index, 0] + 0.5:.2f},{POINTS[index, 1] + 0.5:.2f}"></points>'
        for index in order
    )
    return f'<skeleton label="face" source="manual" z_order="0">{elements}</skeleton>'


def coco(**entry):
    images = [{"id": 9, "file_name": "a.jpg", "width": 40, "height": 30}]
    return {"images": images, "annotations": [{"id": 1, "image_id": 9, "category_id": 1, **entry}]}


def test_pts_counts_from_one_and_comes_back():
    content = files.write_points(POINTS)
    assert content.startswith(b"version: 1\nn_points: 68\n{\n2.250 4.000\n")
    np.testing.assert_array_equal(only(content, "A.PTS").points, POINTS)


def test_a_mask_comes_back():
    mask = np.random.default_rng(0).random((30, 40)) > 0.7
    np.testing.assert_array_equal(only(files.write_mask(mask), "a.mask.png").mask(), mask)


def test_ljson_puts_y_first_and_leaves_hidden_points_unplaced():
    document = json.loads(write_ljson(POINTS, HIDDEN))
    assert document["landmarks"]["points"][0] == [3, 1.25]
    assert document["landmarks"]["points"][4] == [None, None]
    face = only(document, "a.ljson")
    np.testing.assert_array_equal(face.hidden, HIDDEN)
    np.testing.assert_array_equal(face.points, np.where(HIDDEN[:, None], np.nan, POINTS))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_landmarker_s_own_order_is_put_into_ibug_s(version):
    spans = {"chin": (0, 17), "leye": (36, 42), "reye": (42, 48), "leyebrow": (17, 22), "nose": (27, 36)}
    groups, labels, rows = [], [], []
    for name, span in (spans | {"reyebrow": (22, 27), "mouth": (48, 68)}).items():
        own = POINTS[slice(*span), ::-1].tolist()
        groups.append({"label": name, "landmarks": [{"point": point} for point in own]})
        labels.append({"label": name, "mask": list(range(len(rows), len(rows) + len(own)))})
        rows += own
    body = {"labels": labels, "landmarks": {"points": rows, "connectivity": []}}
    document = {1: {"groups": groups}, 2: body, 3: {"groups": {"LJSON": body}}}[version]
    np.testing.assert_array_equal(only({**document, "version": version}, "a.ljson").points, POINTS)


def test_coco_has_pixel_indices_and_flags_and_comes_back():
    document = json.loads(write_coco([(PICTURE, POINTS, HIDDEN), (PICTURE, POINTS + 1, ~HIDDEN)]))
    assert document["images"] == [{"id": 1, "file_name": PICTURE.name, "width": 40, "height": 30}]
    assert document["annotations"][0]["keypoints"][:3] == [1.25, 3, 2]
    assert document["annotations"][0]["keypoints"][14] == 1
    assert document["categories"][0]["skeleton"][0] == [1, 2]
    first, second = read(document, "a.json").faces
    assert first.picture == second.picture == PICTURE
    np.testing.assert_array_equal([first.points, second.points], [POINTS, POINTS + 1])
    np.testing.assert_array_equal([first.hidden, second.hidden], [HIDDEN, ~HIDDEN])


def test_coco_keypoints_follow_their_names_and_an_unlabelled_one_is_not_the_corner():
    order = sorted(range(68), key=lambda index: str(index + 1))
    rows = np.column_stack([POINTS, np.full(68, 2)])
    rows[4] = 0
    document = coco(keypoints=rows[order].ravel().tolist())
    document["categories"] = [{"id": 1, "keypoints": [str(index + 1) for index in order]}]
    document["annotations"].append({"id": 2, "image_id": 9, "category_id": 2, "keypoints": [1, 1, 2] * 17})
    found = read(document, "a.json")
    np.testing.assert_array_equal(found.faces[0].points, np.where(rows[:, 2:] > 0, POINTS, np.nan))
    assert found.passed_over == ["Annotations that are not a face of 68 keypoints: 1."]


def test_coco_wholebody_gives_its_face():
    rows = np.column_stack([POINTS, np.ones(68)]).ravel().tolist()
    face = only(coco(keypoints=[1, 1, 2] * 17, face_valid=True, face_kpts=rows), "a.json")
    np.testing.assert_array_equal(face.points, POINTS)
    assert not face.hidden.any()


def test_cvat_measures_from_the_corner_and_keeps_each_face_s_mask():
    masks = np.zeros((3, 30, 40), bool)
    masks[0, 2, 5:7] = masks[0, 3, 6:8] = masks[1, 29, 39] = True
    content = write_cvat((PICTURE, POINTS + shift, HIDDEN, mask) for shift, mask in enumerate(masks))
    (image,) = ElementTree.fromstring(content).findall("image")
    assert image.find("skeleton/points").get("points") == "1.750,3.500"
    drawn = {"rle": "0, 2, 2, 2", "left": "5", "top": "2", "width": "3", "height": "2"}
    assert drawn.items() <= image.find("mask").attrib.items()
    faces = read(content, "a.xml").faces
    np.testing.assert_array_equal([face.mask() for face in faces], masks)
    np.testing.assert_array_equal(faces[2].points, POINTS + 2)
    np.testing.assert_array_equal(faces[0].hidden, HIDDEN)
    assert faces[0].picture == PICTURE


def test_cvat_as_it_exports_a_job():
    flags = {4: 'outside="1" occluded="0"', 50: 'outside="0" occluded="1"'}
    shapes = (
        skeleton(np.random.default_rng(0).permutation(68), flags=flags)
        + '<polygon label="Occluder" occluded="0" points="2.20,1.20;5.80,1.20;5.80,3.80;2.20,3.80"></polygon>'
        + '<mask label="hidden" rle="1, 2, 1" left="10" top="20" width="2" height="2"></mask>'
        + '<box label="car" xtl="1" ytl="1" xbr="5" ybr="5"></box>'
    )
    members = {"annotations.xml": cvat(shapes), "images/a.jpg": "", "__MACOSX/._annotations.xml": "\0"}
    found = read(zipped(members), "job_7.zip")
    (face,) = found.faces
    expected = np.zeros((30, 40), bool)
    expected[1:4, 2:6] = expected[20, 11] = expected[21, 10] = True
    np.testing.assert_array_equal(face.mask(), expected)
    np.testing.assert_array_equal(face.hidden, HIDDEN)
    np.testing.assert_array_equal(face.points, np.where(np.arange(68)[:, None] == 4, np.nan, POINTS))
    assert "“car”" in found.passed_over[0]


def test_a_cvat_task_without_the_label_says_nothing_of_masks():
    shape = '<points label="face" points="{}"/>'.format(";".join(f"{x},{y}" for x, y in POINTS + 0.5))
    face = only(cvat(shape), "a.xml")
    np.testing.assert_array_equal(face.points, POINTS)
    assert face.mask is None
    assert not only(cvat(shape, ["face", "hidden"]), "a.xml").mask().any()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(encoding):
    text = json.dumps(json.loads(write_coco([(PICTURE, POINTS, HIDDEN)])), indent=1, ensure_ascii=False)
    assert only(text.replace("\n", "\r\n").encode(encoding), "a.json").picture == PICTURE


def ljson(points, version=2):
    return {"version": version, "labels": [], "landmarks": {"points": points}}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("x", "a.txt", "must end in"),
        ("", "a.json", "not valid JSON"),
        ("[" * 100_000, "a.json", "not valid JSON"),
        ("[]", "a.json", "neither COCO"),
        (ljson([[1, 2]] * 5), "a.ljson", "group of 5 points"),
        (ljson([[1, 2, 3]] * 68), "a.ljson", "3D points"),
        (ljson([[1, 2]] * 68, version=9), "a.ljson", "version 9"),
        (ljson([[1, "far"]] * 68), "a.ljson", "far"),
        (ljson([[1, 1e999]] * 68), "a.ljson", "beyond any photo"),
        ({"images": []}, "a.json", "lacks 'annotations'"),
        (coco(keypoints=[1, 1, 0.9] * 68), "a.json", "Annotation 1 .* not 0, 1 or 2"),
        (coco(keypoints=[1, 1, 2] * 68, image_id=3), "a.json", "no image has the id 3"),
        ({"images": [{"id": 1, "file_name": name} for name in "ab"]}, "a.json", "same id"),
        ("<annotations>", "a.xml", "cannot be read"),
        ("<annotation/>", "a.xml", "not CVAT's"),
        ("<annotations><track/></annotations>", "a.xml", "CVAT for images"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations/>', "a.xml", "entities"),
        (cvat(skeleton([0, *range(67)])), "a.xml", "same number"),
        (cvat('<points label="face" points="1;2"/>'), "a.xml", "Image 1 .* pairs"),
        ("PK", "a.zip", "damaged"),
        (zipped({"a.pts": ""}), "a.zip", "no COCO or CVAT"),
        (zipped({"a.json": " " * (files.MAX_DOCUMENT_BYTES + 1)}), "a.zip", "30 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


@pytest.mark.parametrize("runs", ["1, 99999999999", "5, -1", "1, 2"])
def test_runs_that_do_not_fill_their_box_are_refused(runs):
    face = only(cvat(f'<mask label="hidden" rle="{runs}" left="0" top="0" width="2" height="2"/>'), "a.xml")
    with pytest.raises(InputError, match="do not fill"):
        face.mask()


def test_points_go_to_the_box_that_they_outline_or_to_none():
    box, points = portrait_face()
    own, neighbour = (box.x, box.y, box.size), (box.x + 0.7 * box.size, box.y, box.size)
    assert nearest_box(points, [neighbour, own]) == 1
    assert nearest_box(np.where(points[:, :1] < box.x - 5, np.nan, points), [own]) == 0
    for wrong in (points * 0.5, points * 2, points[:, ::-1], points / 512, points * np.nan):
        assert nearest_box(wrong, [own]) is None


def test_a_layout_may_be_turned_or_in_profile_but_not_mirrored_or_in_another_order():
    points = portrait_face()[1]
    for right in (points, -points, points[:, ::-1] * [1, -1], points * [0.05, 1]):
        check_layout(right)
    with pytest.raises(InputError, match="mirrored"):
        check_layout(points[:, ::-1])
    for wrong in (points[np.r_[:17, 36:48, 17:22, 27:36, 22:27, 48:68]], points[::-1], points * 0):
        with pytest.raises(InputError, match="iBUG's order"):
            check_layout(wrong)
