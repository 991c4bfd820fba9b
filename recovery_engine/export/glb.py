"""The face as a binary glTF file: life-size, unlit, with its provenance map as a second material."""

import functools
from typing import Any

import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from recovery_engine.export.pictures import encode_png
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.io.mark import STATEMENT
from recovery_engine.model.template import Template

_METRES_PER_MM = 1e-3
_LINEAR, _TRILINEAR, _CLAMP = 9729, 9987, 33071


def encode_glb(vertices: np.ndarray, template: Template, atlas: np.ndarray, provenance: np.ndarray) -> bytes:
    # trimesh counts v from the bottom, and turns it over on export.
    visual = TextureVisuals(template.uv * [1, -1] + [0, 1], PBRMaterial())
    normals = vertex_normals(vertices, template.triangles)
    mesh = trimesh.Trimesh(
        vertices * _METRES_PER_MM, template.triangles, vertex_normals=normals, visual=visual, process=False
    )
    dress = functools.partial(_dress, {"texture": atlas, "provenance": provenance})
    return export_glb(trimesh.Scene(mesh), include_normals=True, buffer_postprocessor=dress)


def _dress(pictures: dict[str, np.ndarray], buffers: dict[str, bytes], tree: dict[str, Any]) -> None:
    """Give the mesh a material for each picture. trimesh writes only one, and compresses it slowly."""
    tree.update(images=[], textures=[], materials=[])
    for index, (name, picture) in enumerate(pictures.items()):
        tree["images"].append({"bufferView": len(buffers), "mimeType": "image/png"})
        png = encode_png(picture)
        buffers[name] = png + bytes(-len(png) % 4)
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
    tree["asset"].update(generator="frweb", extras={"description": STATEMENT})
