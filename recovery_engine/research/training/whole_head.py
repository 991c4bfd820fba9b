"""Cuts the skull, ears and neck from the ICT head, and sews them to the rim of the default model's face."""

from pathlib import Path

import networkx as nx
import numpy as np
import trimesh
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from recovery_engine.geometry.fields import ramp
from recovery_engine.model.face_model import default_model
from recovery_engine.model.head import CHART_HEIGHT, CHART_WIDTH
from recovery_engine.model.modes import Modes
from recovery_engine.model.shape import ShapeModel
from recovery_engine.research.training.correspondence import Skin
from recovery_engine.research.training.keypoints.rig import Rig, carried

# The neck ends on a plane that slopes as a collar does.
_COLLAR_NORMAL, _COLLAR_MM = np.array([0, 1, 0.35]), -137.0
_GAP_MM, _UNDER_FACE_MM = 3.0, 15.0
_MIDLINE_MM = 0.05
_N_RELAXATIONS = 12
_STEP_MM = 1 / 64  # rounding to it makes the file a third of the size


def save_head(rig: Rig, out: Path) -> None:
    shape, mean = default_model().shape, rig.head.modes.mean
    left, triangles = _left_half(rig, shape)
    gap, neck = _edge_of(mean[left], triangles)
    rim = _left_rim(shape)
    triangles = np.vstack([triangles, _sewn(mean[left[gap]], shape.surface.mean[rim], gap, len(left))])
    points = np.vstack([mean[left], shape.surface.mean[rim]])
    points[neck, 1] += _COLLAR_MM - points[neck] @ _COLLAR_NORMAL
    chart = _flattened(points, triangles, len(left) + np.arange(len(rim)), rig.ear_zone(points))

    # The right half shares the vertices at the back of the head, and has its own at the throat.
    twinned = np.flatnonzero(chart[:, 0] > 1e-9)
    twin = np.arange(len(points))
    twin[twinned] = len(points) + np.arange(len(twinned))
    own_rim = len(left) + np.arange(len(rim))
    points, chart = (
        np.vstack([points, points[twinned] * [-1, 1, 1]]),
        np.vstack([chart, chart[twinned] * [-1, 1]]),
    )
    surface = carried(Skin(mean, rig.skin_triangles).attach(points), rig.head.modes)
    x, y, z = points.T
    ears = rig.ear_zone(points)
    keypoints, landmarks = carried(rig.to_keypoints, rig.head.modes), carried(rig.attachment, rig.head.modes)
    arrays = {
        "triangles": np.vstack([triangles, twin[triangles[:, ::-1]]]).astype(np.int32),
        "chart": (1 + np.c_[(chart[:, 0] + 1) / 2, chart[:, 1]] * [CHART_WIDTH - 3, CHART_HEIGHT - 3]),
        "rim": np.r_[own_rim[::-1], twin[own_rim[1:]]],
        "rim_uv": shape.topology.uv[np.r_[rim[::-1], shape.topology.mirror[rim[1:]]]],
        "ears": np.c_[ears * (x > 0), ears * (x < 0)].astype(np.float32),
        "scalp": (
            ramp(y - np.interp(z, [-125, -90, -70, -35, 25], [-45, -5, 42, 35, 88]), -12, 12) * (1 - ears)
        ),
        "expression_names": np.array(rig.head.expression_names),
        "keypoint_of_face": rig.face_landmarks,
        "keypoint_to_landmarks": _to_landmarks(landmarks, rig.face_landmarks),
        "keypoint_mirror": rig.keypoint_mirror,
    }
    surface = Modes(points.astype(np.float32), surface.identity, surface.expression)
    for name, modes in (("surface", surface), ("keypoint", keypoints), ("landmark", landmarks)):
        step = _STEP_MM if name == "surface" else 1e-4
        arrays[f"{name}_mean"] = modes.mean
        for part in ("identity", "expression"):
            arrays[f"{name}_{part}"] = (np.round(getattr(modes, part) / step) * step + 0.0).astype(np.float16)
    with out.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def _left_half(rig: Rig, shape: ShapeModel) -> tuple[np.ndarray, np.ndarray]:
    """The head's vertices that lie beyond the face and above the collar, and their triangles."""
    mean = rig.head.modes.mean[: rig.n_skin]
    distance, nearest = KDTree(shape.surface.mean).query(mean)
    under = (distance < _GAP_MM) | ((distance < _UNDER_FACE_MM) & (shape.topology.to_border[nearest] > 3))
    kept = (mean[:, 0] > -_MIDLINE_MM) & ~under & (mean @ _COLLAR_NORMAL > _COLLAR_MM - 4)
    mesh = trimesh.Trimesh(mean, rig.skin_triangles[kept[rig.skin_triangles].all(1)], process=False)
    # Sorted, as the order within a component depends on the processor.
    largest = np.sort(max(trimesh.graph.connected_components(mesh.face_adjacency), key=len))
    used, triangles = np.unique(mesh.faces[largest], return_inverse=True)
    return used, triangles.reshape(-1, 3)


def _boundary(triangles: np.ndarray) -> np.ndarray:
    """The vertices of the longest open edge, in the triangles' own direction."""
    edges = trimesh.geometry.faces_to_edges(triangles)
    alone = trimesh.grouping.group_rows(np.sort(edges, axis=1), require_count=1)
    return np.array(max(nx.simple_cycles(nx.DiGraph(edges[alone].tolist())), key=len))


def _edge_of(points: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretch of the edge that faces the face, from the top down, and the stretch along the collar."""
    loop = _boundary(triangles)
    loop = np.roll(loop, -points[loop, 1].argmax())
    is_off = np.abs(points[loop, 0]) > _MIDLINE_MM
    starts, ends = (np.flatnonzero(np.diff(is_off.astype(int)) == step) for step in (1, -1))
    first, second = (loop[start : end + 2] for start, end in zip(starts, ends, strict=True))
    gap, neck = (first, second) if points[first, 1].max() > points[second, 1].max() else (second, first)
    return gap if points[gap[0], 1] > points[gap[-1], 1] else gap[::-1], neck


def _left_rim(shape: ShapeModel) -> np.ndarray:
    """The face's vertices along the left of its edge, from the top down."""
    loop, middle = _boundary(shape.topology.triangles), shape.topology.side // 2
    column, row = shape.topology.chart[loop].T
    loop = np.roll(loop, -np.where(column == middle, row, np.inf).argmin())
    loop = loop if shape.topology.chart[loop[1], 0] > middle else np.roll(loop[::-1], 1)
    return loop[shape.topology.chart[loop, 0] >= middle]


def _sewn(outer: np.ndarray, inner: np.ndarray, numbers: np.ndarray, first_inner: int) -> np.ndarray:
    """A strip of triangles between two lines of points, each time across the shorter diagonal."""
    i, j, strip = 0, 0, []
    while i < len(outer) - 1 or j < len(inner) - 1:
        along_outer = np.linalg.norm(outer[i + 1] - inner[j]) if i < len(outer) - 1 else np.inf
        along_inner = np.linalg.norm(outer[i] - inner[j + 1]) if j < len(inner) - 1 else np.inf
        if along_outer < along_inner:
            strip.append((numbers[i], first_inner + j, numbers[i + 1]))
            i += 1
        else:
            strip.append((numbers[i], first_inner + j, first_inner + j + 1))
            j += 1
    return np.array(strip)


def _flattened(points: np.ndarray, triangles: np.ndarray, rim: np.ndarray, ears: np.ndarray) -> np.ndarray:
    """(n, 2) places in the unit square. Its left side is the back of the head, and its top starts the rim."""
    loop = _boundary(triangles)
    loop = np.roll(loop, -np.flatnonzero(loop == rim[0])[0])
    loop = loop if loop[1] == rim[1] else np.roll(loop[::-1], 1)
    along = np.r_[0, np.linalg.norm(np.diff(points[np.r_[loop, loop[0]]], axis=0), axis=1).cumsum()]
    nape = np.flatnonzero(np.abs(points[loop, 0]) > _MIDLINE_MM)[-1] + 1
    corners = along[[0, len(rim) * 7 // 10, np.searchsorted(along, along[nape] * 0.68), nape, -1]]
    places = np.zeros((len(points), 2))
    places[loop] = np.c_[
        tuple(np.interp(along[:-1], corners, axis) for axis in ([0, 1, 1, 0, 0], [0, 0, 1, 1, 0]))
    ]
    free = np.setdiff1d(np.arange(len(points)), loop)

    # Examiners look at ears and at what lies beside the face, so those get more texels.
    worth = 1 + 1.5 * ears + ramp(points[:, 2], -90, -40)
    wanted = trimesh.triangles.area(points[triangles]) * worth[triangles].mean(1)
    start, end = trimesh.geometry.faces_to_edges(triangles).T
    start, end = np.r_[start, end], np.r_[end, start]
    stiffness, pull = 1 / np.linalg.norm(points[start] - points[end], axis=1).clip(0.3), np.ones(len(points))
    for _ in range(_N_RELAXATIONS):
        links = sparse.csr_array((stiffness * pull[end], (start, end)), (len(points),) * 2)
        laplacian = (sparse.diags_array(links.sum(1)).tocsr() - links)[free]
        places[free] = spsolve(laplacian[:, free].tocsc(), -laplacian[:, loop] @ places[loop])
        given = trimesh.triangles.area(np.pad(places, [(0, 0), (0, 1)])[triangles])
        has, needs = (
            np.bincount(triangles.ravel(), (each / each.sum()).repeat(3)) for each in (given, wanted)
        )
        pull *= (has / (needs + 1e-9)).clip(0.2, 5) ** 0.35
    return places


def _to_landmarks(landmarks: Modes, of_face: np.ndarray) -> np.ndarray:
    """Ridge regression over the head's modes, about the mean of the keypoints so that each row sums to 1."""
    moves = np.concatenate([landmarks.mean[None] * 3, landmarks.identity, 0.5 * landmarks.expression])
    samples = moves.transpose(0, 2, 1).reshape(-1, len(landmarks.mean)).astype(float)
    samples -= samples[:, of_face].mean(1, keepdims=True)
    known = samples[:, of_face]
    mixture = np.linalg.solve(known.T @ known + 2 * np.eye(len(of_face)), known.T @ samples).T
    mixture += (1 - mixture.sum(1, keepdims=True)) / len(of_face)
    mixture[of_face] = np.eye(len(of_face))
    return mixture.astype(np.float32)
