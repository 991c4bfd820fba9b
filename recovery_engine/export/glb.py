"""The face as a binary glTF file: life-size, unlit, with its provenance map as a second material."""

import functools
import io
import json
import struct
from typing import Any

import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from recovery_engine.errors import InputError
from recovery_engine.export.face import TexturedFace
from recovery_engine.export.pictures import encode_jpeg, encode_png
from recovery_engine.io.images import read_image

SMALL_BYTES = 3_000_000
METRES_PER_MM = 1e-3
_LINEAR, _TRILINEAR, _CLAMP = 9729, 9987, 33071
_JSON_START = 20
# The largest atlas and the JPEG quality, from the best down. Even pure noise fits at the last.
_SMALL_TEXTURES = ((2048, 90), (1024, 90), (1024, 75), (512, 85))


def encode_glb(face: TexturedFace) -> bytes:
    return _encode(face, encode_png(face.atlas), "image/png")


def encode_small_glb(face: TexturedFace) -> bytes:
    """The same mesh in `SMALL_BYTES` or less, with its texture as a JPEG."""
    for side, quality in _SMALL_TEXTURES:
        content = _encode(face, encode_jpeg(face.with_atlas_within(side).atlas, quality), "image/jpeg")
        if len(content) <= SMALL_BYTES:
            break
    return content


def decode_glb(content: bytes) -> TexturedFace:
    """Of a file that either encoder wrote, in any release."""
    try:
        (length,) = struct.unpack_from("<I", content, _JSON_START - 8)
        tree, binary = json.loads(content[_JSON_START:][:length]), content[_JSON_START + length + 8 :]
        views = [binary[view.get("byteOffset", 0) :][: view["byteLength"]] for view in tree["bufferViews"]]
        arrays, mesh = (
            [views[each["bufferView"]] for each in tree["accessors"]],
            tree["meshes"][0]["primitives"][0],
        )
        metres = np.frombuffer(arrays[mesh["attributes"]["POSITION"]], "<f4").reshape(-1, 3)
        uv = np.frombuffer(arrays[mesh["attributes"]["TEXCOORD_0"]], "<f4").reshape(len(metres), 2)
        triangles = np.frombuffer(arrays[mesh["indices"]], "<u4").reshape(-1, 3)
        atlas, provenance = (read_image(io.BytesIO(views[each["bufferView"]])) for each in tree["images"])
        is_doubtful = tree["asset"]["extras"].get("fit") == "doubtful"
        # The rasteriser is compiled, and checks no index.
        if not (triangles.max() < len(metres) and np.abs(metres).max() < 1 and np.abs(uv).max() <= 1):
            raise ValueError
    except (struct.error, AttributeError, InputError, LookupError, TypeError, ValueError) as error:
        raise InputError("The result's face.glb is damaged, or another program has saved over it.") from error
    return TexturedFace(
        metres.astype(float) / METRES_PER_MM, triangles.astype(np.int32), uv, atlas, provenance, is_doubtful
    )


def _encode(face: TexturedFace, texture: bytes, media_type: str) -> bytes:
    # trimesh counts v from the bottom, and turns it over on export.
    visual = TextureVisuals(face.uv * [1, -1] + [0, 1], PBRMaterial())
    mesh = trimesh.Trimesh(
        face.vertices * METRES_PER_MM,
        face.triangles,
        vertex_normals=face.normals,
        visual=visual,
        process=False,
    )
    pictures = {"texture": (texture, media_type), "provenance": (encode_png(face.provenance), "image/png")}
    dress = functools.partial(_dress, face, pictures)
    return export_glb(trimesh.Scene(mesh), include_normals=True, buffer_postprocessor=dress)


def _dress(
    face: TexturedFace,
    pictures: dict[str, tuple[bytes, str]],
    buffers: dict[str, bytes],
    tree: dict[str, Any],
) -> None:
    """Give the mesh a material for each picture. trimesh writes only one, and compresses it slowly."""
    tree.update(images=[], textures=[], materials=[])
    for index, (name, (picture, media_type)) in enumerate(pictures.items()):
        tree["images"].append({"bufferView": len(buffers), "mimeType": media_type})
        buffers[name] = picture + bytes(-len(picture) % 4)
        tree["textures"].append({"source": index, "sampler": 0})
        surface = {"baseColorTexture": {"index": index}, "metallicFactor": 0, "roughnessFactor": 1}
        tree["materials"].append(
            {
                "name": name,
                "pbrMetallicRoughness": surface,
                "doubleSided": True,
                "extensions": {"KHR_materials_unlit": {}},
            }
        )
    tree["samplers"] = [{"magFilter": _LINEAR, "minFilter": _TRILINEAR, "wrapS": _CLAMP, "wrapT": _CLAMP}]
    mesh = tree["meshes"][0]
    mappings = [{"material": index, "variants": [index]} for index in range(len(pictures))]
    mesh["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    mesh["name"] = "Face reconstruction"
    tree.update(nodes=[{"name": mesh["name"], "mesh": 0}], scenes=[{"nodes": [0]}])
    tree["extensions"] = {"KHR_materials_variants": {"variants": [{"name": name} for name in pictures]}}
    tree["extensionsUsed"] = ["KHR_materials_unlit", "KHR_materials_variants"]
    extras = {"description": face.statement, "fit": "doubtful" if face.is_doubtful else "good"}
    tree["asset"].update(generator="frweb", extras=extras)
