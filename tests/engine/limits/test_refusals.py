"""A file that is past a limit, or lies about it, is refused in little memory and processor time."""

import io
import json
import re
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from recovery_engine.errors import InputError
from recovery_engine.io import video, zips
from recovery_engine.io.images import read_bytes
from tests import clips
from tests.engine.limits import making
from tests.engine.limits.making import TRIANGLE, bomb, glb, obj, ply, png, zipped

GB = 10**9
LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))
AREA = '<polygon label="hidden" points="0,0;9,0;0,9"/>'


def cvat(side, shapes):
    return f'<annotations><image name="a" width="{side}" height="{side}">{shapes}</image></annotations>'


def repeated(name, times, within=lambda tree: tree):
    return lambda tree: within(tree)[name].extend(within(tree)[name][-1:] * times)


def from_nowhere(tree):
    tree["accessors"].append({"componentType": 5126, "type": "VEC3", "count": GB})


def with_two_parents(tree):
    tree["nodes"] += [{"children": [0, 1, 2]}] * 2


def textured_obj(*textures):
    library = "".join(f"newmtl {n}\nmap_Kd {n}.png\n" for n in range(len(textures)))
    pictures = {f"{n}.png": texture for n, texture in enumerate(textures)}
    return zipped({"a.obj": obj(materials=range(len(textures))), "a.mtl": library, **pictures})


def large_texture():
    Image.new("L", (2000, 2000)).save(content := io.BytesIO(), "PNG", compress_level=1)
    return content.getvalue()


def model_that_multiplies():
    """Each array is small, and NumPy would broadcast two of them to 40 GB."""
    one, column = np.zeros((1, 2), int), np.zeros((100_000, 1), np.float32)
    manifest = {"format": "frweb face model", "format_version": 1, "expression_names": []}
    parts = [f"{of}_{part}" for of in ("surface", "landmark") for part in ("mean", "identity", "expression")]
    arrays = dict.fromkeys([*parts, "cells", "triangles", "landmark_cells", "drift", "texture_mean"], one)
    arrays |= {"manifest": json.dumps(manifest), "texture_components": column}
    arrays["texture_components_scale"] = column.T
    return zipped({f"{name}.npy": making.npy(array) for name, array in arrays.items()})


# The reader, the file's name, what makes its content, and the words of the refusal.
REFUSED = [
    ("photo", "wide.png", lambda: png(2**31 - 1, 2**31 - 1), "100 megapixels"),
    ("photo", "just-over.png", lambda: png(10_001, 10_000), "100 megapixels"),
    (
        "photo",
        "wide.jpg",
        lambda: making.with_jpeg_size(making.picture("JPEG"), (16, 16), (65_000, 65_000)),
        "100 megapixels",
    ),
    ("photo", "wide.pgm", lambda: b"P5 99999 99999 255 ", "100 megapixels"),
    ("photo", "long.jpg", lambda: 50 * GB, "100 MB"),
    ("mask", "wide.png", lambda: png(60_000, 60_000), "100 megapixels"),
    ("landmarks", "long.pts", lambda: "{" + "1\n" * 20_000_000, "1 MB"),
    ("scan", "long.stl", lambda: 50 * GB, "100 MB"),
    ("scan", "faces.stl", lambda: bytes(80) + struct.pack("<I", 4 * GB) + bytes(50), "no triangles"),
    ("scan", "faces.ply", lambda: ply(faces=9 * GB), "3 million triangles"),
    ("scan", "points.ply", lambda: ply(9 * GB, form="binary_little_endian"), "9 million vertices"),
    ("scan", "lines.ply", lambda: ply() + b"\n" * 20_000_000, "not the lines that it announces"),
    ("scan", "cut.ply", lambda: ply(faces=2), "cut short"),
    ("scan", "faces.obj", lambda: TRIANGLE + "f 1 2 3\n" * 6_000_000, "3 million triangles"),
    ("scan", "polygon.obj", lambda: TRIANGLE + "f \\\n" + " 1 2 3" * 6_000_000, "3 million triangles"),
    ("scan", "parts.obj", lambda: obj(materials=range(100_000)), "1,000 parts"),
    ("scan", "multiplied.glb", lambda: glb(100_000, copies=1000), "3 million triangles"),
    ("scan", "nodes.glb", lambda: glb(copies=50_000), "1,000 parts"),
    (
        "scan",
        "primitives.glb",
        lambda: glb(100_000, change=repeated("primitives", 900, lambda tree: tree["meshes"][0])),
        "3 million triangles",
    ),
    ("scan", "views.glb", lambda: glb(1, 1, bytes(10**6), repeated("bufferViews", 5000)), "300 MB unpacked"),
    ("scan", "accessors.glb", lambda: glb(change=from_nowhere), "300 MB unpacked"),
    ("scan", "circle.glb", lambda: glb(change=with_two_parents), "not a readable GLB"),
    ("scan", "texture.glb", lambda: glb(texture=png(60_000, 60_000)), "texture is over the limit of 100"),
    ("scan", "texture.zip", lambda: textured_obj(png(60_000, 60_000)), "texture is over the limit of 100"),
    ("scan", "textures.zip", lambda: textured_obj(*[png(9000, 9000)] * 20), "300 megapixels together"),
    ("scan", "postscript.zip", lambda: textured_obj(making.picture("EPS")), "EPS format"),
    ("scan", "honest.zip", lambda: bomb("a.obj", 2 * GB), "300 MB unpacked"),
    ("scan", "lying.zip", lambda: bomb("a.obj", 1000), "damaged in the ZIP"),
    ("scan", "bzip2.zip", lambda: zipped({"a.obj": b"a"}, compress_type=zipfile.ZIP_BZIP2), "unusual method"),
    ("scan", "nested.zip", lambda: zipped({"a.zip": bomb("a.obj", 1000)}), "and holds 0"),
    ("scan", "files.zip", lambda: zipped(dict.fromkeys(map(str, range(101)), b"")), "100 files"),
    *((each, "crowded.zip", making.crowded_zip, "200,000 entries") for each in ("scan", "gallery", "bundle")),
    ("gallery", "honest.zip", lambda: bomb("a.jpg", 2 * GB), "100 MB"),
    ("gallery", "lying.zip", lambda: bomb("a.jpg", 1000), "damaged in the ZIP"),
    (
        "gallery",
        "swelling.zip",
        lambda: zipped({f"{n}.jpg": b"" for n in range(500)}, file_size=99_000_000),
        "40 GB, and 50 times",
    ),
    ("names", "lines.csv", lambda: "\n" * 29_000_000, "2,000,000 lines"),
    ("names", "headless.csv", lambda: "a\n" * 1_900_000, "needs a row of headers"),
    ("names", "columns.csv", lambda: "a," * 14_000_000, "needs a row of headers"),
    ("annotations", "long.json", lambda: 50 * GB, "30 MB"),
    ("annotations", "deep.json", lambda: "[" * 900_000, "not valid JSON"),
    ("annotations", "lists.json", lambda: "[" + "[]," * 9_000_000 + "0]", "1,000,000 tags"),
    ("annotations", "tags.xml", lambda: cvat(9, "<a/>" * 7_000_000), "1,000,000 tags"),
    ("annotations", "laughs.xml", lambda: f'<!DOCTYPE a [<!ENTITY a0 "a">{LAUGHS}]><a>&a12;</a>', "entities"),
    ("annotations", "canvas.xml", lambda: cvat(900_000, AREA), "100 megapixels"),
    ("annotations", "areas.xml", lambda: cvat(9, AREA * 1001), "1,000 faces or hidden areas"),
    ("annotations", "honest.zip", lambda: bomb("a.xml", 2 * GB), "30 MB"),
    ("annotations", "lying.zip", lambda: bomb("a.xml", 1000), "damaged in the ZIP"),
    ("annotations", "nested.zip", lambda: zipped({"a.zip": bomb("a.xml", 1000)}), "no COCO or CVAT"),
    ("annotations", "crowded.zip", making.crowded_zip, "200,000 entries"),
    ("video", "wide.avi", lambda: making.wide_avi(16_000), "36 megapixels"),
    ("model", "honest.npz", lambda: bomb("manifest.npy", 2 * GB), "300 MB unpacked"),
    ("model", "lying.npz", lambda: bomb("manifest.npy", 1000), "not a face model"),
    ("model", "header.npz", lambda: bomb("manifest.npy", 10**6, b"\x93NUMPY\2\0\0\0\0\x7f"), "not a face"),
    ("model", "multiplied.npz", model_that_multiplies, "not a face model"),
    ("bundle", "honest.zip", lambda: bomb("manifest.json", 2 * GB), "unpacks to more"),
    ("bundle", "lying.zip", lambda: bomb("manifest.json", 1000), "was changed"),
    ("bundle", "deep.zip", lambda: zipped({"manifest.json": "[" * 900_000}), "was changed"),
]


@pytest.fixture(scope="module")
def read_capped(tmp_path_factory):
    """Takes a file's content, or the size of an empty one."""
    if sys.platform != "linux":
        pytest.skip("the caps are Linux's")
    folder, command = tmp_path_factory.mktemp("capped"), [sys.executable, "-m", "tests.engine.limits.capped"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], **pipes) as child:

        def read(reader, name, content):
            with (folder / name).open("wb") as file:
                if isinstance(content, int):
                    file.truncate(content)
                else:
                    file.write(content.encode() if isinstance(content, str) else content)
            print(json.dumps([reader, str(folder / name)]), file=child.stdin, flush=True)
            outcome = json.loads(child.stdout.readline())
            (folder / name).unlink()
            return outcome

        yield read


@pytest.mark.parametrize(("reader", "name", "make", "cause"), REFUSED, ids=[" ".join(r[:2]) for r in REFUSED])
def test_it_is_refused_with_its_cause_under_the_caps(read_capped, reader, name, make, cause):
    assert re.match(f"Refused: .*{cause}", read_capped(reader, name, make()))


def test_the_cap_stops_a_reader_that_trusts_the_file(read_capped):
    assert read_capped("trusting", "lying.zip", bomb("a", 1000)) == "Out of memory"


def test_parts_share_their_texture_and_do_not_each_copy_it(read_capped):
    assert read_capped("scan", "shared.glb", glb(1, 120, large_texture())).startswith("Read: Scan")


def test_a_video_is_judged_by_the_frames_that_it_holds_and_not_by_its_claim(read_capped, monkeypatch):
    assert read_capped("video", "claims.avi", making.avi_claiming(2 * GB)) == "Read: 3 frames"
    monkeypatch.setattr(video, "MAX_FRAMES", 3)
    assert len(video.index_video(io.BytesIO(making.avi()))) == 3
    monkeypatch.setattr(video, "MAX_FRAMES", 2)
    for read in (video.read_header, video.index_video):
        with pytest.raises(InputError, match="limit of 2 frames"):
            read(io.BytesIO(making.avi()))


class Failing(io.BytesIO):
    """A file in a storage that is away for every read that starts in `lost`."""

    lost = range(0)

    def read(self, size=-1):
        if self.tell() in self.lost:
            raise ConnectionError
        return super().read(size)


def test_a_storage_that_is_away_passes_neither_for_damage_nor_for_the_end_of_a_video():
    source = Failing((clips.SAMPLES / "numbered.h264").read_bytes() * 40)
    reader = video.Video(source, video.index_video(source))
    archive = Failing(zipped({"a": b"a"}))
    source.lost, archive.lost = range(len(source.getvalue()) // 2, GB), range(GB)
    for read in (
        lambda: video.index_video(source),
        lambda: reader.frame(7995),
        lambda: zips.open_zip(archive),
        lambda: read_bytes(archive),
    ):
        with pytest.raises(ConnectionError):
            read()
    source.lost = range(0)
    assert clips.number_on(reader.frame(7995)) == 195
