"""What is written comes back, and any other input is read or refused with a cause. Nothing else happens."""

import contextlib
import csv
import io
import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from recovery_engine.errors import EngineError
from recovery_engine.io import archives, roster
from recovery_engine.io.correction import flagged_in_photo
from recovery_engine.io.exchange import coco, cvat, files, ljson
from recovery_engine.io.exchange.marks import AnnotatedPicture
from recovery_engine.io.images import decode_image
from recovery_engine.io.names import LONGEST, read_names
from recovery_engine.io.pairs import read_pairs
from recovery_engine.io.scans import read_scan
from recovery_engine.matching import calibration
from recovery_engine.model.face_model import decode_model
from recovery_engine.research.evaluation.labels import read_labels
from tests.engine.limits import making
from tests.mutating import changed_documents, damaged

POINTS, NONE_HIDDEN = np.arange(136.0).reshape(68, 2) / 7, np.zeros(68, bool)
FACE = AnnotatedPicture("a.jpg", (30, 20)), POINTS, NONE_HIDDEN
CVAT = cvat.write_cvat([(*FACE, np.eye(20, 30, dtype=bool))])
words = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(' ,;"\u2028'), min_size=1)
cells = words.map(lambda text: unicodedata.normalize("NFC", text).strip()[:50].strip()).filter(bool)
dialects = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)


@contextlib.contextmanager
def read_or_refused():
    try:
        yield
    except EngineError as error:
        check_storable(str(error))


def check_storable(text):
    """A job's error and a file's names go into PostgreSQL."""
    assert b"\0" not in text.encode()


def table(rows, dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("properties") / "file"
    return lambda content: (path.write_bytes(content), path)[1]


def annotations(content, name):
    faces = files.read_annotations(io.BytesIO(content), name).faces
    for face in faces:
        assert face.points is None or face.points.shape == (68, 2)
        assert face.mask is None or face.mask().shape == face.picture.size[::-1]
        check_storable(face.picture.name if face.picture else "")
    return faces


@settings(max_examples=15)
@given(
    arrays(float, (68, 2), elements=st.floats(-1e5, 1e5)),
    arrays(bool, 68),
    arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))),
    cells.filter(str.isprintable),
)
def test_each_annotation_format_brings_back_all_that_it_can_hold(points, hidden, mask, name):
    picture, placed = AnnotatedPicture(name, mask.shape[::-1]), np.where(hidden[:, None], np.nan, points)
    written = {
        "a.pts": (files.write_points(points), points, None, None),
        "a.ljson": (ljson.write_ljson(points, hidden), placed, hidden, None),
        "a.json": (coco.write_coco([(picture, points, hidden)]), points, hidden, picture),
        "a.xml": (cvat.write_cvat([(picture, points, hidden, mask)]), points, hidden, picture),
    }
    for file_name, (content, *expected) in written.items():
        (face,) = annotations(content, file_name)
        np.testing.assert_allclose(face.points, expected[0], atol=0.001)
        assert np.array_equal(face.hidden, expected[1])
        assert face.picture == expected[2]
    assert np.array_equal(face.mask(), mask)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), dialects)
def test_pairs_and_names_come_back_from_any_dialect(saved, rows, dialect):
    assert read_pairs(saved(table([("Probe", "Reference"), *rows], dialect))) == rows
    names = read_names(io.BytesIO(table([("File", "Name"), *rows], dialect)))
    assert [(row.file, row.name) for row in names] == [(file, " ".join(name.split())) for file, name in rows]


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_quote_that_is_never_closed_does_not_take_in_the_rows_below(end):
    content = f'file,name\na.jpg,"Quill, Ada" \nb.jpg,"Ben\nc.jpg,Cy{end}'
    with pytest.raises(EngineError, match="opens a quote on line 3, and never closes it"):
        read_names(io.BytesIO(content.encode()))
    closed = read_names(io.BytesIO(content.replace("Ben", 'Ben"').encode()))
    assert [(row.line, row.name) for row in closed] == [(2, "Quill, Ada"), (3, "Ben"), (4, "Cy")]


@given(st.lists(cells, min_size=1, max_size=4, unique_by=str.casefold), dialects)
def test_labels_come_back_from_any_dialect(saved, labels, dialect):
    expected = {Path(f"photo {number}.jpg"): label for number, label in enumerate(labels)}
    path = saved(table(expected.items(), dialect))
    assert read_labels(path, {photo: (photo.name,) for photo in expected}) == expected


paths = st.lists(st.sampled_from(["a", "B", "é", ".", "..", "", "C:", "1.jpg", "\0", "\\"]), max_size=5)


@given(st.lists(paths.map("/".join), min_size=1, max_size=6), st.lists(paths.map("/".join), max_size=3))
def test_every_photo_of_a_batch_stays_inside_it_and_gets_a_place(given_paths, named):
    tidy = [archives.tidy_path(path + "/1.jpg") for path in given_paths]
    assert list(map(archives.tidy_path, tidy)) == tidy
    photos = [path for path in tidy if not archives.why_not_a_photo(path, bytes)] or ["a.jpg"]
    assert all(Path("/in", path).resolve().is_relative_to("/in") for path in photos)
    with read_or_refused():
        rows = read_names(io.BytesIO(table([("file", "name"), *((path, "Ada") for path in named)], {})))
        places = roster.place(photos, rows).places
        assert len(places) == len(photos)
        assert all(len(place.name) <= LONGEST["name"] for place in places)


def photo(kind):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "A camera"
    Image.new("RGB", (9, 7), "teal").save(content := io.BytesIO(), kind, exif=exif, dpi=(72, 144))
    return content.getvalue()


def read_photo(path):
    assert decode_image(path.read_bytes()).shape[2] == 3
    flagged_in_photo(path.read_bytes())


def read_archive(path):
    archive = archives.PhotoArchive(io.BytesIO(path.read_bytes()))
    for entry in archive.entries:
        check_storable(entry.path)
        assert len(archive.read(entry)) <= entry.size


def annotation_reader(name):
    return lambda path: annotations(path.read_bytes(), name)


def scan_reader(name):
    def read(path):
        scan = read_scan(io.BytesIO(path.read_bytes()), name)
        assert 0 <= scan.triangles.min() <= scan.triangles.max() < len(scan.vertices)
        assert all(each is None or len(each) == len(scan.vertices) for each in (scan.uv, scan.colours))

    return read


CALIBRATION = {"format": calibration.FORMAT, "format_version": 1, "matcher": "a"}
CALIBRATION["curves"] = json.loads(
    next(Path(calibration.__file__).parent.glob("*/default.json")).read_text()
)["curves"]
OBJ_ZIP = making.zipped({"a.obj": making.obj(), "a.mtl": "newmtl a\nmap_Kd a.png", "a.png": making.picture()})
SAMPLES = {
    "pts": (files.write_points(POINTS), annotation_reader("a.pts")),
    "ljson": (ljson.write_ljson(POINTS, NONE_HIDDEN), annotation_reader("a.ljson")),
    "coco": (coco.write_coco([FACE]), annotation_reader("a.json")),
    "cvat": (b"<annotations>" + CVAT[CVAT.index(b"<image") :], annotation_reader("a.xml")),
    "cvat zip": (making.zipped({"a.xml": b"<annotations/>"}), annotation_reader("a.zip")),
    "names": (b'File,Name,Ref\na.jpg,"Quill, Ada",7\n', read_names),
    "pairs": (b'probe,reference\na.jpg,"b,c.jpg"\n', read_pairs),
    "labels": (b"a.jpg,dark\n", lambda path: read_labels(path, {Path("a.jpg"): ("a.jpg",)})),
    "gallery": (making.zipped({"Zoë/1.jpg": b"a", "b.png": b"b"}), read_archive),
    "obj": (making.obj(), scan_reader("a.obj")),
    "obj zip": (OBJ_ZIP, scan_reader("a.zip")),
    "ply": (making.ply(), scan_reader("a.ply")),
    "stl": (trimesh.creation.box().export(file_type="stl"), scan_reader("a.stl")),
    "glb": (making.glb(), scan_reader("a.glb")),
    "calibration": (json.dumps(CALIBRATION).encode(), calibration.load_calibration),
    **{kind: (photo(kind), read_photo) for kind in ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "PPM")},
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", SAMPLES)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(saved, kind, data):
    content, read = SAMPLES[kind]
    with read_or_refused():
        read(saved(data.draw(damaged(content))))


@pytest.mark.parametrize("kind", sorted(SAMPLES.keys() - {"cvat zip"}))
def test_each_sample_is_read_while_it_is_whole(saved, kind):
    content, read = SAMPLES[kind]
    read(saved(content))


@pytest.mark.parametrize("kind", ["ljson", "coco", "calibration"])
@given(data=st.data())
def test_json_of_another_shape_is_read_or_refused(saved, kind, data):
    content, read = SAMPLES[kind]
    with read_or_refused():
        read(saved(json.dumps(data.draw(changed_documents(json.loads(content)))).encode()))


@given(damaged(making.npy(json.dumps({"format": "frweb face model", "format_version": 1}))))
def test_a_damaged_array_is_no_face_model(array):
    with pytest.raises(EngineError, match=r"not a face model|later version"):
        decode_model(making.zipped({"manifest.npy": array}))
