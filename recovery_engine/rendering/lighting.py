"""Distant light on a matt surface, as nine spherical harmonics."""

import numpy as np

_NORMS = np.sqrt(np.array([1, 3, 3, 3, 15, 15, 5 / 4, 15, 15 / 4]) / (4 * np.pi))


def harmonics(normals: np.ndarray) -> np.ndarray:
    """(n, 9) for (n, 3) unit normals, in the order 1, y, z, x, xy, yz, 3zz - 1, xz, xx - yy."""
    x, y, z = normals.T
    return (
        np.column_stack([np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y])
        * _NORMS
    )
