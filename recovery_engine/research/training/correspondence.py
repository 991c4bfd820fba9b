"""Ties the landmarks and the template grid to the surface of the ICT head."""

from dataclasses import dataclass

import numpy as np
import trimesh
from scipy import sparse
from scipy.interpolate import CubicSpline, RBFInterpolator
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import ramp
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.raster import rasterise
from recovery_engine.geometry.spline import Spline
from recovery_engine.geometry.window import Window
from recovery_engine.model import schemes
from recovery_engine.model.modes import Modes
from recovery_engine.model.topology import Topology
from recovery_engine.perception.landmarks import find_landmarks
from recovery_engine.research.training.chart import Chart
from recovery_engine.research.training.head import PICTURE_SIDE, Head

# With the lips parted, a point of one lip cannot be taken for a point of the other.
JAW_OPEN = 0.25
_N_RENDERS = 24
_STEEPEST_RAY = 55.0
_RIM_REACH_CELLS = 9.0
_BENDING = 0.15
_RIM_BLUR_CELLS = 1.0
_MOUTH_RECESS_MM = 1.0
_EYE_BULGE_MM = 1.5


@dataclass(frozen=True)
class Skin:
    """The part of the head's skin that can be seen from outside, lips parted."""

    vertices: np.ndarray
    triangles: np.ndarray

    def attach(self, points: np.ndarray) -> sparse.csr_array:
        """The matrix that takes the head's vertices to the skin's closest point to each of `points`."""
        corners = self.vertices[self.triangles]
        near = KDTree(corners.mean(1)).query(points, 16)[1]
        closest = trimesh.triangles.closest_point(corners[near.ravel()], points.repeat(16, 0)).reshape(
            -1, 16, 3
        )
        rows = np.arange(len(points))
        best = np.linalg.norm(closest - points[:, None], axis=2).argmin(1)
        shares = trimesh.triangles.points_to_barycentric(corners[near[rows, best]], closest[rows, best])
        columns = self.triangles[near[rows, best]].ravel()
        return sparse.csr_array(
            (shares.ravel(), (rows.repeat(3), columns)), (len(points), len(self.vertices))
        )


def outer_skin(head: Head) -> Skin:
    vertices = head.modes.mean + head.modes.movement(head.expression(jawOpen=JAW_OPEN))
    seen = np.zeros(len(head.triangles), bool)
    for yaw, pitch in ((0, 0), (0, 25), (35, 10), (-35, 10), (70, 0), (-70, 0)):
        camera = Camera(yaw, pitch, scale=5, x=750, y=750)
        raster = rasterise(camera.project(vertices), head.triangles, 1500, 1500)
        seen[raster.triangle[raster.covered]] = True
    return Skin(vertices, head.triangles[seen & (head.triangles < head.parts["head_neck"].stop).all(1)])


def attach_landmarks(head: Head, skin: Skin, chart: Chart, rng: np.random.Generator) -> sparse.csr_array:
    """Cast a ray through each landmark of a frontal render. Where it grazes, follow the canonical face."""
    hits = np.median([_cast_rays(head, skin, rng) for _ in range(_N_RENDERS)], axis=0)
    points, incidence = hits[:, :3], hits[:, 3]
    mirror = chart.topology.landmark_mirror
    trusted = np.maximum(incidence, incidence[mirror]) < _STEEPEST_RAY
    trusted[schemes.OUTLINE] = False
    warp = RBFInterpolator(chart.rest[trusted], points[trusted], kernel="linear", degree=1, smoothing=1.0)
    points[~trusted] = warp(chart.rest[~trusted])
    points = _onto_rims(points, skin.vertices[head.landmarks68], chart.topology)
    return skin.attach((points + points[mirror] * [-1, 1, 1]) / 2)


def _onto_rims(points: np.ndarray, head68: np.ndarray, topology: Topology) -> np.ndarray:
    """Put the lids and inner lips on the head's own, which it marks exactly. Their neighbours follow."""
    known = dict(zip(schemes.IBUG.tolist(), head68, strict=True))
    rims, places = [], []
    for ring in (schemes.RIGHT_EYE, schemes.LEFT_EYE, schemes.INNER_LIPS):
        for edge in (ring[: len(ring) // 2 + 1], np.r_[ring[len(ring) // 2 :], ring[0]]):
            along = np.abs(topology.landmarks[edge, 0] - topology.landmarks[edge[0], 0])
            marked = np.isin(edge, schemes.IBUG)
            curve = CubicSpline(along[marked], [known[index] for index in edge[marked]])
            rims += edge[:-1].tolist()
            places += curve(along[:-1]).tolist()
    gaps = cdist(topology.landmarks, topology.landmarks[rims])
    shares = 1 / (gaps + 1e-6) ** 4
    shift = shares / shares.sum(1, keepdims=True) @ (places - points[rims])
    return points + shift * ramp(gaps.min(1), _RIM_REACH_CELLS, 0)[:, None]


def _cast_rays(head: Head, skin: Skin, rng: np.random.Generator) -> np.ndarray:
    """(468, 4): the point of the skin under each landmark, and the ray's incidence there."""
    centre = (PICTURE_SIDE - 1) / 2
    camera = Camera(scale=rng.uniform(1.0, 1.2), x=centre + rng.random(), y=centre + rng.random())
    paint = head.plain_paint(np.array([225, 180, 155]) * rng.uniform(0.55, 1))
    picture, raster = head.render(skin.vertices, camera, paint, rng.normal([0, 0.25, 0.55], 0.1))
    picture[~raster.covered] = rng.uniform(60, 240)
    points, _ = find_landmarks(
        picture.clip(0, 255).astype(np.uint8), Window(centre, centre, 165 * camera.scale)
    )
    front = rasterise(camera.project(skin.vertices), skin.triangles, PICTURE_SIDE, PICTURE_SIDE)
    pixels = np.argwhere(front.covered)
    rows, columns = pixels[KDTree(pixels[:, ::-1]).query(points)[1]].T
    facing = front.interpolate(vertex_normals(skin.vertices, skin.triangles))[rows, columns, 2]
    on_skin = camera.unproject(np.c_[points, front.depth[rows, columns]])
    return np.c_[on_skin, np.degrees(np.arccos(facing.clip(-1, 1)))]


def carry_grid(head: Head, skin: Skin, chart: Chart, landmarks: np.ndarray) -> Modes:
    """The head's modes on the grid, with the eyes and the mouth closed by caps."""
    topology = chart.topology
    points = Spline(topology.landmarks, chart.places)(landmarks, 1e-5).astype(float)
    caps = chart.caps
    laplacian = _laplacian(topology)
    uneven = caps | (chart.places != topology.chart).any(1)
    bending = laplacian[abs(laplacian) @ uneven == 0]
    held = sparse.diags_array((~caps).astype(float))
    # Skin keeps close to the head and bends little. A cap is a membrane that hangs from the skin around it.
    free = sparse.diags_array(caps.astype(float))
    relax = splu(sparse.csc_array(held + _BENDING * bending.T @ bending + free @ laplacian)).solve
    for _ in range(8):
        attached = held @ skin.attach(points)
        points = relax(attached @ skin.vertices)

    # The grid is too coarse for the curl of a lid or a lip, and would show it as a saw edge.
    rims = ramp(topology.blur(caps, 2.5), 0.0, 0.1)[:, None]

    def carried(modes: np.ndarray) -> np.ndarray:
        relaxed = (relax(attached @ mode) for mode in modes)
        return np.array(
            [mode + rims * (topology.blur(mode, _RIM_BLUR_CELLS) - mode) for mode in relaxed], np.float32
        )

    mean = carried(head.modes.mean[None])[0]
    dome = relax(caps.astype(float))
    for cap, height in ((topology.eyes, _EYE_BULGE_MM), (topology.mouth, -_MOUTH_RECESS_MM)):
        mean[cap & caps, 2] += height * dome[cap & caps] / dome[cap].max()
    return Modes(mean, carried(head.modes.identity), carried(head.modes.expression))


def _laplacian(topology: Topology) -> sparse.csr_array:
    pairs = KDTree(topology.chart).query_pairs(1.01, output_type="ndarray")
    links = sparse.coo_array((np.ones(len(pairs)), pairs.T), (topology.n_vertices,) * 2)
    return sparse.csr_array(sparse.csgraph.laplacian(links + links.T))
