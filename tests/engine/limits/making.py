"""Small files that claim to be large, or that name other files."""

import functools
import io
import json
import struct
import zipfile
import zlib

import numpy as np
from PIL import Image

from tests import clips

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"


def picture(kind="PNG", colour=(200, 30, 90)):
    Image.new("RGB", (16, 16), colour).save(content := io.BytesIO(), kind)
    return content.getvalue()


def png(width, height):
    header, small = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0), picture()
    return small[:12] + header + zlib.crc32(header).to_bytes(4) + small[33:]


def with_jpeg_size(content, old, new):
    return content.replace(*(b"\xff\xc0\x00\x11\x08" + struct.pack(">HH", h, w) for w, h in (old, new)))


def zipped(files, **claims):
    """`claims` replace what the list of entries says of each."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in files.items():
            archive.writestr(name, member)
            for field, value in claims.items():
                setattr(archive.filelist[-1], field, value)
    return content.getvalue()


def bomb(name, claimed, start=b""):
    """Two megabytes that inflate to two gigabytes."""
    packer = zlib.compressobj(wbits=-15)
    head, block = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, bytes(10**6)))
    return zipped({name: head + block * 2000}, compress_type=zipfile.ZIP_DEFLATED, file_size=claimed)


def crowded_zip():
    """Its end says that it has one entry, and its list has a million and a half."""
    one = zipped({"a": b""})
    start, end = one.index(b"PK\x01\x02"), one.index(b"PK\x05\x06")
    listing = one[start:end] * 1_500_000
    return one[:start] + listing + one[end : end + 12] + struct.pack("<I", len(listing)) + one[end + 16 :]


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def ply(vertices=3, faces=1, form="ascii", comment="none"):
    return (
        f"ply\nformat {form} 1.0\ncomment {comment}\nelement vertex {vertices}\n"
        + "".join(f"property float {name}\n" for name in "xyzst")
        + f"element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"
    ).encode()


def obj(library="a.mtl", materials=("a",)):
    faces = "".join(f"usemtl {name}\nf 1/1 2/2 3/3\n" for name in materials)
    return f"mtllib {library}\n{TRIANGLE}{faces}".encode()


def glb(triangles=1, copies=1, texture=None, change=lambda tree: None):
    """One mesh, which `copies` nodes place. `change` edits its JSON."""
    corners = np.eye(3, dtype="<f4")
    blocks = [corners, corners[:, :2], np.tile(np.arange(3, dtype="<u4"), triangles)]
    blocks = [*(block.tobytes() for block in blocks), texture or picture()]
    starts = np.cumsum([0, *map(len, blocks)]).tolist()
    kinds = [(5126, "VEC3", 3), (5126, "VEC2", 3), (5125, "SCALAR", 3 * triangles)]
    part = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": starts[-1]}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": len(block)}
            for start, block in zip(starts, blocks, strict=False)
        ],
        "accessors": [
            {"bufferView": number, "componentType": kind, "type": shape, "count": count}
            for number, (kind, shape, count) in enumerate(kinds)
        ],
        "images": [{"bufferView": 3}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [part]}],
        "nodes": [{"mesh": 0, "translation": [number, 0, 0]} for number in range(copies)],
        "scenes": [{"nodes": list(range(copies))}],
    }
    change(tree)
    chunks = (json.dumps(tree).encode(), b"JSON"), (b"".join(blocks), b"BIN\0")
    body = b"".join(struct.pack("<I", len(chunk)) + kind + chunk for chunk, kind in chunks)
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


@functools.cache
def avi():
    return clips.encode(np.zeros((3, 48, 64, 3), np.uint8), ".avi", "MJPG")


def wide_avi(side):
    header = avi().replace(struct.pack("<II", 64, 48), struct.pack("<II", side, side))
    return with_jpeg_size(header, (64, 48), (side, side))


def avi_claiming(n_frames):
    at = avi().index(b"strh") + 40
    return avi()[:at] + struct.pack("<I", n_frames) + avi()[at + 4 :]
