"""A generic head to show behind a face. It is the same for all, but is bent to meet the face's rim."""

from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree
from trimesh.exchange.gltf import export_glb

from recovery_engine.export.face import TexturedFace
from recovery_engine.export.glb import METRES_PER_MM
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.io.mark import STATEMENT

HEAD_FILE = Path(__file__).with_name("head.npz")
_COPYRIGHT = "From the ICT Face Model Light. (c) 2020 USC Institute for Creative Technologies, MIT License"


def head_behind(face: TexturedFace) -> tuple[np.ndarray, np.ndarray]:
    """Its vertices, in millimetres, and its triangles."""
    with np.load(HEAD_FILE) as head:
        moves = face.vertices[KDTree(face.uv).query(head["rim_uv"])[1]] - head["rim"]
        # This kernel levels off with distance, where a thin plate would swing the back of the head about.
        bend = RBFInterpolator(head["rim"], moves, kernel="linear", smoothing=1.0)
        return head["vertices"] + bend(head["vertices"]), head["triangles"].astype(np.int32)


def encode_head(face: TexturedFace) -> bytes:
    """A GLB of the head alone, in the place of the face's own GLB."""
    vertices, triangles = head_behind(face)
    normals = vertex_normals(vertices, triangles)
    mesh = trimesh.Trimesh(vertices * METRES_PER_MM, triangles, vertex_normals=normals, process=False)
    mesh.metadata["name"] = "Generic head"
    return export_glb(trimesh.Scene(mesh), include_normals=True, tree_postprocessor=_sign)


def _sign(tree: dict[str, Any]) -> None:
    tree["asset"].update(generator="frweb", copyright=_COPYRIGHT, extras={"description": STATEMENT})
