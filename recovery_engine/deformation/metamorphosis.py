"""The geodesic between two pictures: the path of invertible warps and intensity changes of least energy.

The warps move the nodes of a triangulated lattice whose border stays put, so each is invertible as long as
no triangle turns over. For given warps the cheapest change of intensity along each trajectory has a closed
form (Trouve and Younes's metamorphosis), which leaves only the nodes to be found. Points are x + iy.
"""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recovery_engine.deformation.flow import lattice, slopes
from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.raster import rasterise

_HALVINGS = 12
_SETTLED = 1e-4


@dataclass(frozen=True)
class Mesh:
    """A lattice over a square picture, whose side is 1."""

    rest: np.ndarray
    triangles: np.ndarray
    edges: sparse.csr_array
    """From the nodes to every triangle's first edge, and then to every second."""
    carry: sparse.csr_array
    """From the nodes to the pixels."""
    owner: np.ndarray
    """Each pixel's triangle."""
    compliance: np.ndarray
    """The inverse of the Laplacian on the inner nodes. It turns a gradient into a smooth step."""


@functools.cache
def _mesh(n_cells: int, side: int) -> Mesh:
    index = np.arange((n_cells + 1) ** 2).reshape(n_cells + 1, -1)
    a, b, c, d = (each.ravel() for each in (index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]))
    triangles, rest = np.r_[np.c_[a, b, d], np.c_[c, d, b]], (index % len(index) + 1j * (index // len(index)))
    rest, nodes = rest.ravel() / n_cells, sparse.eye_array(index.size, format="csr")
    edges = nodes[triangles[:, 1:].T.ravel()] - nodes[np.tile(triangles[:, 0], 2)]
    owner = rasterise(_in_pixels(rest, side), triangles, side, side).triangle.ravel()
    corner, first, second = rest[triangles[owner]].T
    offset = (lattice(side, side).reshape(-1, 2) + 0.5) @ np.array([1, 1j]) / side - corner
    along = np.column_stack([(offset / (end - corner)).real for end in (first, second)])
    shares = np.c_[1 - along.sum(1), along].ravel()
    carry = sparse.csr_array((shares, triangles[owner].ravel(), np.arange(0, len(shares) + 1, 3)))
    inner, compliance = np.ix_(*[index[1:-1, 1:-1].ravel()] * 2), np.zeros((index.size,) * 2)
    compliance[inner] = np.linalg.inv((edges.T @ edges).toarray()[inner])
    return Mesh(rest, triangles, edges, carry, owner, compliance)


@dataclass(frozen=True)
class Path:
    mesh: Mesh
    nodes: np.ndarray
    """(nodes, steps + 1) where each node is at each time."""
    energies: list[float]
    """With no warp, and after each iteration."""

    @property
    def stretches(self) -> np.ndarray:
        """(triangles, steps + 1) each one's area over its area at rest. At or below 0 it has folded."""
        areas = _cross(*np.split(self.mesh.edges @ self.nodes, 2))
        return areas / areas[:, :1]

    def frames(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """(steps + 1, side, side, c) from the one square picture to the other. They may be of any size."""
        side, mesh = len(first), self.mesh
        ends = np.column_stack([_in_pixels(self.nodes[:, time], side)[:, :2] for time in (0, -1)])
        # Intensity changes fastest while a triangle is small, where that costs least.
        pace = np.cumsum(1 / self.stretches[:, 1:] + 1 / self.stretches[:, :-1], 1)
        touching = abs(mesh.edges).T @ np.tile(pace, (2, 1))
        progress, frames = np.c_[np.zeros(len(ends)), touching / touching[:, -1:]], []
        for nodes, share in zip(self.nodes.T, progress.T, strict=True):
            known = rasterise(_in_pixels(nodes, side), mesh.triangles, side, side).interpolate(
                np.c_[ends, share]
            )
            start, end = (
                sample(*each).astype(float) for each in ((first, known[..., :2]), (second, known[..., 2:4]))
            )
            frames.append(start + known[..., 4:] * (end - start))
        return np.array(frames)


def shortest_path(
    first: np.ndarray,
    second: np.ndarray,
    weight: np.ndarray,
    stiffness: float = 0.3,
    n_cells: int = 20,
    n_steps: int = 12,
    n_iterations: int = 60,
) -> Path:
    """Between square grey pictures whose contrast is about 1. Where `weight` is 0, intensity is free."""
    mesh = _mesh(n_cells, len(first))
    energy = _Energy(mesh, first.ravel(), np.dstack([second, *slopes(second)]), weight.ravel(), stiffness)
    times = np.arange(n_steps + 1)
    in_time = np.minimum.outer(times, times) / n_steps / stiffness
    nodes = np.repeat(mesh.rest[:, None], n_steps + 1, 1)
    value, gradient = energy(nodes)
    energies, length = [value], 0.05
    for _ in range(n_iterations):
        direction = mesh.compliance @ gradient.real @ in_time + 1j * (
            mesh.compliance @ gradient.imag @ in_time
        )
        for _ in range(_HALVINGS):
            value, following = energy(nodes - length * direction)
            if value < energies[-1]:
                break
            length /= 2
        else:
            break
        nodes = nodes - length * direction
        energies.append(value)
        if energies[-2] - value < _SETTLED * value and length > 0.05:
            break
        # The next step is as long as would have been best for this one (Barzilai and Borwein).
        slope, curvature = np.vdot(direction, gradient).real, np.vdot(direction, gradient - following).real
        length, gradient = length * slope / max(curvature, slope / 8), following
    return Path(mesh, nodes, energies)


@dataclass(frozen=True)
class _Energy:
    """The integral over time of the squared change of intensity, and of the velocity's squared gradient."""

    mesh: Mesh
    first: np.ndarray
    second_and_slopes: np.ndarray
    weight: np.ndarray
    stiffness: float

    def __call__(self, nodes: np.ndarray) -> tuple[float, np.ndarray]:
        """And its gradient. A fold costs infinitely much."""
        mesh, side = self.mesh, len(self.second_and_slopes)
        edges = (mesh.edges @ nodes).reshape(2, len(mesh.triangles), -1)
        if (areas := _cross(*edges)).min() <= 0:
            return np.inf, nodes
        of_warp, by_edges, by_areas = (self.stiffness * each for each in _warping(edges, areas))
        places = _in_pixels(mesh.carry @ nodes[:, -1], side)[:, :2].reshape(side, side, 2)
        value, across, down = sample(self.second_and_slopes, places).reshape(-1, 3).T
        change = value - self.first
        costs = np.bincount(mesh.owner, self.weight * change**2, len(areas)) / side**2
        durations = np.r_[0.5, np.ones(areas.shape[1] - 2), 0.5] / (areas.shape[1] - 1)
        shrinkage = durations * areas[:, :1] / areas
        stretch = 1 / shrinkage.sum(1)
        by_areas = by_areas + (costs * stretch**2)[:, None] * shrinkage / areas
        by_edges = by_edges + by_areas * 1j * np.array([-edges[1], edges[0]])
        gradient = mesh.edges.T @ by_edges.reshape(-1, nodes.shape[1])
        pull = 2 * self.weight * change * stretch[mesh.owner] / side
        gradient[:, -1] += mesh.carry.T @ (pull * (across + 1j * down))
        return float(of_warp + costs @ stretch), gradient


def _warping(edges: np.ndarray, areas: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The warps' energy, and its gradients by the edges and the areas. A step is measured at both ends."""
    moves, n_steps = np.diff(edges), edges.shape[2] - 1
    total, by_edges, by_areas = np.zeros(()), np.zeros_like(edges), np.zeros_like(areas)
    moves_crossed, moves_squared = (moves[0] * moves[1].conj()).real, moves.real**2 + moves.imag**2
    for end in (np.s_[..., :-1], np.s_[..., 1:]):
        sides, scale = edges[end], n_steps / (2 * areas[end])
        crossed, squared = (sides[0] * sides[1].conj()).real, sides.real**2 + sides.imag**2
        by_moves = scale * (moves * squared[::-1] - moves[::-1] * crossed)
        each = (moves.conj() * by_moves).real.sum(0) / 2
        total += each.sum()
        by_areas[end] -= each / areas[end]
        by_edges[end] += scale * (sides * moves_squared[::-1] - sides[::-1] * moves_crossed)
        by_edges[..., 1:] += by_moves
        by_edges[..., :-1] -= by_moves
    return total, by_edges, by_areas


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.real * second.imag - first.imag * second.real


def _in_pixels(points: np.ndarray, side: int) -> np.ndarray:
    """(n, 3), with a depth of 0 for the rasteriser."""
    return np.column_stack([points.real * side - 0.5, points.imag * side - 0.5, np.zeros(len(points))])
