"""What a coarse sensor makes of the grid: a pixel is an average, not a sample."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from recovery_engine.fitting.sight import Sight
from recovery_engine.model.topology import N_LEVELS, PIXEL_BLUR, Topology


def sensor(sight: Sight, level: int, topology: Topology) -> tuple[np.ndarray, sparse.csr_array]:
    """Which entries of a packed face are measured at `level`, and the matrix that gives them from all."""
    has_chroma = topology.level < N_LEVELS
    measured = (topology.level <= level) & (sight.seen > 0)
    luma, chroma = (_average(sight, measured, among) for among in (np.ones_like(has_chroma), has_chroma))
    entries = np.r_[measured, np.tile(measured[has_chroma], 2)]
    return entries, sparse.block_diag([luma, chroma, chroma], format="csr", dtype=np.float32)


def _average(sight: Sight, measured: np.ndarray, among: np.ndarray) -> sparse.csr_array:
    pixels = sight.projected[:, :2]
    pairs = KDTree(pixels[measured]).sparse_distance_matrix(
        KDTree(pixels[among]), 2.5 * PIXEL_BLUR, output_type="ndarray"
    )
    weights = np.exp(-0.5 * (pairs["v"] / PIXEL_BLUR) ** 2) * (sight.facing[among][pairs["j"]] + 1e-3)
    weights /= np.bincount(pairs["i"], weights)[pairs["i"]]
    return sparse.csr_array((weights, (pairs["i"], pairs["j"])), (measured.sum(), among.sum()))
