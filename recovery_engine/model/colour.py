"""Colour on the grid, and the linear model of it: luma at every vertex, chroma one level coarser."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recovery_engine.model.topology import N_LEVELS, Topology
from recovery_engine.solvers import Basis
from recovery_engine.solvers.devices import HOST, Device

_TO_YCC = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32
)
_TO_RGB = np.linalg.inv(_TO_YCC)
LUMA = _TO_YCC[0]
CHROMA_GAIN = 4.0
"""Chroma varies far less than luma and has a quarter of the entries. This keeps it from being drowned."""
POSITION_GAIN = 0.04
"""To a millimetre. In a joint basis it gives shape about as much variance as colour."""


def to_ycc(rgb: np.ndarray) -> np.ndarray:
    """(..., 3) values from 0 to 255 as luma and chroma."""
    return rgb.astype(np.float32) @ (_TO_YCC.T / 255)


def to_rgb(ycc: np.ndarray) -> np.ndarray:
    return ycc @ (_TO_RGB.T * 255)


def pack(values: np.ndarray, topology: Topology, chroma_gain: float = CHROMA_GAIN) -> np.ndarray:
    """(n, 3) luma and chroma, or their weights with a gain of 1, as one (d,) vector."""
    return np.r_[values[:, 0], chroma_gain * values[topology.level < N_LEVELS, 1:].T.ravel()].astype(
        np.float32
    )


def unpack(vector: np.ndarray, topology: Topology) -> np.ndarray:
    luma, chroma = np.split(vector, [topology.n_vertices])
    return np.column_stack([luma, topology.from_coarser @ chroma.reshape(2, -1).T / CHROMA_GAIN])


def pack_position(values: np.ndarray, topology: Topology, gain: float = POSITION_GAIN) -> np.ndarray:
    """(n, 3) millimetres from the mean face, or their weights with a gain of 1, as one (p,) vector."""
    return (gain * values[topology.level < N_LEVELS].T.ravel()).astype(np.float32)


def unpack_position(vector: np.ndarray, topology: Topology) -> np.ndarray:
    return topology.from_coarser @ vector.reshape(3, -1).T / POSITION_GAIN


def mirror_order(topology: Topology) -> np.ndarray:
    """The (d,) indices that swap the two sides of a packed face."""
    coarse = topology.level < N_LEVELS
    twins = (np.cumsum(coarse) - 1)[topology.mirror[coarse]] + topology.n_vertices
    return np.r_[topology.mirror, twins, twins + coarse.sum()]


@dataclass(frozen=True)
class TextureModel:
    mean: np.ndarray
    """(d,)"""
    components: np.ndarray
    """(k, d), one standard deviation each."""
    atoms: np.ndarray
    """(a, k) the sparse dictionary. Each atom is a mixture of the components."""
    detail: np.ndarray
    """(side, side) the mean of sharp photos, where it is finer than the grid, as a share of luma."""
    positions: np.ndarray | None = None
    """(k, p) how each component moves the face, if the model has learnt that from textured scans."""
    device: Device = HOST

    @cached_property
    def columns(self) -> np.ndarray:
        """(d, k) the components, laid out for the solvers."""
        return np.ascontiguousarray(self.components.T, np.float32)

    @cached_property
    def basis(self) -> Basis:
        return Basis(self.device.put(self.columns))
