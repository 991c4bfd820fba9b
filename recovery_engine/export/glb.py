"""The face as a binary glTF file: life-size, unlit, with its provenance map as a second material."""

from typing import Any

import numpy as np
import trimesh
from PIL import Image
from trimesh.exchange.gltf import export_glb
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.io.mark import STATEMENT
from recovery_engine.model.template import Template

_METRES_PER_MM = 1e-3
_LINEAR, _TRILINEAR, _CLAMP = 9729, 9987, 33071


def encode_glb(vertices: np.ndarray, template: Template, atlas: np.ndarray, provenance: np.ndarray) -> bytes:
    # trimesh counts v from the bottom, and turns it over on export.
    uv = template.uv * [1, -1] + [0, 1]
    scene = trimesh.Scene()
    for name, picture in (("texture", atlas), ("provenance", provenance)):
        material = PBRMaterial(
            name,
            baseColorTexture=Image.fromarray(picture),
            metallicFactor=0,
            roughnessFactor=1,
            doubleSided=True,
        )
        mesh = trimesh.Trimesh(
            vertices * _METRES_PER_MM,
            template.triangles,
            vertex_normals=vertex_normals(vertices, template.triangles),
            visual=TextureVisuals(uv, material),
            process=False,
        )
        scene.add_geometry(mesh, geom_name=name)
    return export_glb(scene, include_normals=True, tree_postprocessor=_as_variants)


def _as_variants(tree: dict[str, Any]) -> None:
    """trimesh writes one material to a mesh. Keep one of the two meshes, and give it both materials."""
    mesh = tree["meshes"][0]
    mappings = [{"material": index, "variants": [index]} for index in range(len(tree["materials"]))]
    mesh["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    mesh["name"] = "Face reconstruction"
    tree.update(meshes=[mesh], nodes=[{"name": mesh["name"], "mesh": 0}], scenes=[{"nodes": [0]}])
    tree["extensions"] = {
        "KHR_materials_variants": {"variants": [{"name": m["name"]} for m in tree["materials"]]}
    }
    tree["extensionsUsed"] = ["KHR_materials_unlit", "KHR_materials_variants"]
    tree["asset"].update(generator="frweb", extras={"description": STATEMENT})
    tree["samplers"] = [{"magFilter": _LINEAR, "minFilter": _TRILINEAR, "wrapS": _CLAMP, "wrapT": _CLAMP}]
    for material, texture in zip(tree["materials"], tree["textures"], strict=True):
        material["extensions"] = {"KHR_materials_unlit": {}}
        texture["sampler"] = 0
