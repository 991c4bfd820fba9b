"""Measures of a triangle mesh: (n, 3) vertices and (t, 3) anticlockwise triangles."""

import numpy as np


def _area_vectors(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    first, second, third = (vertices.take(corner, axis=0) for corner in triangles.T)
    return np.cross(second - first, third - first) / 2


def _gather(values: np.ndarray, triangles: np.ndarray, n_vertices: int) -> np.ndarray:
    return np.bincount(triangles.ravel(), values.repeat(3), n_vertices)


def vertex_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Unit normals, each triangle counting by its area."""
    vectors = _area_vectors(vertices, triangles)
    sums = np.column_stack([_gather(axis, triangles, len(vertices)) for axis in vectors.T])
    sums[~sums.any(1), 2] = 1
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def vertex_areas(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    return _gather(np.linalg.norm(_area_vectors(vertices, triangles), axis=1), triangles, len(vertices)) / 3
