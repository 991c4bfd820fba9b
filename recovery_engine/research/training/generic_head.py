"""Cuts the viewer's generic head from the ICT mean head. docs/method/model.md has the command."""

import sys
from pathlib import Path

import numpy as np
import trimesh
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from recovery_engine.export.head import HEAD_FILE
from recovery_engine.geometry.fields import ramp
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.model.face_model import default_model
from recovery_engine.model.shape import ShapeModel
from recovery_engine.research.training.head import Head, read_head

# The head reaches this far under the face's rim, and lies this far below it, so that no gap shows.
_OVERLAP_CELLS, _SUNK_MM = 4, 1.2
_UNDER_FACE_MM = 15.0
_EAR_MM = 46.0
_RIM_STEP = 5


def cut_head(head: Head, shape: ShapeModel) -> dict[str, np.ndarray]:
    """The skin around the face, and where the mean face's rim lies on it."""
    face, topology = shape.surface.mean, shape.topology
    vertices = head.modes.mean[: head.parts["head_neck"].stop].astype(float)
    triangles = head.triangles[(head.triangles < len(vertices)).all(1)]
    vertices = _without_ears(vertices, triangles, KDTree(face).query(vertices)[0] > 3)
    distance, nearest = KDTree(face).query(vertices)
    cells_under = topology.to_border[nearest] * (distance < _UNDER_FACE_MM)
    sunk = _SUNK_MM * (ramp(distance, 10, 1) + ramp(cells_under, 2, 8))
    vertices -= sunk[:, None] * vertex_normals(vertices, triangles)
    mesh = trimesh.Trimesh(
        vertices, triangles[(cells_under[triangles] <= _OVERLAP_CELLS).any(1)], process=False
    )
    # Sorted, as the order within a component depends on the processor.
    mesh.update_faces(np.sort(max(trimesh.graph.connected_components(mesh.face_adjacency), key=len)))
    mesh.remove_unreferenced_vertices()
    rim = np.flatnonzero(topology.to_border < 3)[::_RIM_STEP]
    return {
        "vertices": mesh.vertices.astype(np.float32),
        "triangles": mesh.faces.astype(np.uint16),
        "rim": face[rim].astype(np.float32),
        "rim_uv": topology.uv[rim].astype(np.float32),
    }


def _without_ears(vertices: np.ndarray, triangles: np.ndarray, may_move: np.ndarray) -> np.ndarray:
    """Examiners compare ears, so the head must have none that could pass for the person's."""
    folded = np.column_stack([np.abs(vertices[:, 0]), vertices[:, 1:]])
    tip = folded[np.argmax(folded[:, 0] * (vertices[:, 1] > -30))]
    ear = may_move & (np.linalg.norm(folded - (tip - np.array([10, 22, -10])), axis=1) < _EAR_MM)
    edges = trimesh.geometry.faces_to_edges(triangles)
    links = sparse.csr_array((np.ones(len(edges)), edges.T), (len(vertices),) * 2)
    laplacian = sparse.diags_array(links.sum(1)).tocsr() - links
    bending, smoothed = (laplacian @ laplacian)[ear], vertices.copy()
    smoothed[ear] = spsolve(bending[:, ear], -bending[:, ~ear] @ vertices[~ear])
    return smoothed


if __name__ == "__main__":
    np.savez_compressed(
        HEAD_FILE, allow_pickle=False, **cut_head(read_head(Path(sys.argv[1])), default_model().shape)
    )
