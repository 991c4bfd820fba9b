"""A face as the `deformation` matcher keeps it, and two such faces brought into correspondence.

A face's halves are averaged, each as well as it is seen. That bridges a turn, and cancels much of the light.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from recovery_engine.deformation import edges, gabor
from recovery_engine.deformation.correspondence import refine
from recovery_engine.deformation.flow import lattice, warped
from recovery_engine.deformation.frontal import FRAME_MM, SIDE, Frontal
from recovery_engine.deformation.patch import Patch
from recovery_engine.geometry.fields import blur, resize, sample
from recovery_engine.perception.contrast import evened, log_grey

_HALF, _N_JETS, _N_MOVES = SIDE // 2, 16, 24
_CELL = _HALF // _N_JETS
_NODES = np.s_[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL]
_WAVELET_WIDTH = np.pi
_MIRRORED = np.r_[gabor.MIRRORED, len(gabor.MIRRORED) + edges.MIRRORED]
_SHAPES = (SIDE, SIDE), (_HALF, _HALF), (_HALF, _HALF, 2), (_N_JETS, _N_JETS, len(_MIRRORED))


def _inner_face(n_nodes: int) -> np.ndarray:
    """Which nodes of a lattice's left half lie inside an oval, clear of the hair and the ears."""
    down, across = (np.indices((n_nodes, n_nodes // 2)) + 0.5) / n_nodes - 0.5
    return np.abs(across / 0.375) ** 2.5 + np.abs(down / 0.48) ** 2.5 < 1


_JET_NODES, _MOVE_NODES = _inner_face(_N_JETS), _inner_face(_N_MOVES)


@dataclass(frozen=True)
class Sketch:
    grey: np.ndarray
    """Evened. Where one side is hidden it has the other's features."""
    weight: np.ndarray
    shape: np.ndarray
    """As in `Frontal`. This and the weight are at half its size."""
    jets: np.ndarray

    @classmethod
    def of(cls, face: Frontal) -> "Sketch":
        grey, seen = log_grey(face.rgb, face.weight), np.minimum(4 * face.weight, 1)
        grey = evened(grey + (1 - seen) * (seen * (grey - blur(grey, 5)))[:, ::-1])
        weight, shape = (resize(each, _HALF, _HALF) for each in (face.weight, face.shape))
        return cls(grey, weight, shape, _jet_field(grey, weight)[_NODES].copy())

    @classmethod
    def from_vector(cls, vector: np.ndarray) -> "Sketch":
        parts = np.split(vector, np.cumsum([np.prod(shape) for shape in _SHAPES[:-1]]))
        return cls(*(part.reshape(shape) for part, shape in zip(parts, _SHAPES, strict=True)))

    def as_vector(self) -> np.ndarray:
        return np.concatenate([self.grey, self.weight, self.shape, self.jets], axis=None, dtype=np.float32)

    @cached_property
    def patch(self) -> Patch:
        return Patch(resize(self.grey, _HALF, _HALF), np.maximum(self.weight, self.weight[:, ::-1]))

    @cached_property
    def field(self) -> np.ndarray:
        return _jet_field(self.grey, self.weight)


@dataclass(frozen=True)
class Pairs:
    """Each has the reference, and then the probe at the points that correspond to the reference's."""

    jets: np.ndarray
    """(pairs, 2, nodes, filters)"""
    seen: np.ndarray
    """(pairs, nodes) how well both show each node."""
    shapes: np.ndarray
    """(pairs, 2, n) the second less the first is the warp."""


def paired(probe: Sketch, references: list[Sketch]) -> Pairs:
    rows = []
    for reference in references:
        flow = refine(reference.patch, probe.patch)
        moved = warped(probe.shape, flow) + flow * (FRAME_MM / _HALF)
        weights = reference.weight, warped(probe.weight, flow)
        found = reference.jets, sample(probe.field, (lattice(_HALF, _HALF) + flow)[_NODES])
        at_jets = [resize(weight, _N_JETS, _N_JETS) for weight in weights]
        rows.append(
            (
                [
                    _folded(own, own[..., _MIRRORED], w)[_JET_NODES]
                    for own, w in zip(found, at_jets, strict=True)
                ],
                np.minimum(*(np.maximum(w, w[:, ::-1]) for w in at_jets))[:, : _N_JETS // 2][_JET_NODES],
                list(map(shape_vector, (reference.shape, moved), weights)),
            )
        )
    return Pairs(*(np.array(column, np.float32) for column in zip(*rows, strict=True)))


def shape_vector(shape: np.ndarray, weight: np.ndarray) -> np.ndarray:
    shape, weight = (resize(each, _N_MOVES, _N_MOVES) for each in (shape, weight))
    return _folded(shape, shape * np.array([-1, 1], np.float32), weight)[_MOVE_NODES].ravel()


def _folded(values: np.ndarray, mirrored: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The left half's values, averaged with what the right half's would be in a mirror."""
    left, right = np.s_[:, : len(values) // 2], np.s_[:, : len(values) // 2 - 1 : -1]
    trust = weight[..., None] ** 2 + 1e-3
    return (values[left] * trust[left] + mirrored[right] * trust[right]) / (trust[left] + trust[right])


def _jet_field(grey: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Gabor jets with the edges beside them."""
    of_waves = resize(gabor.jets(grey, _WAVELET_WIDTH), _HALF, _HALF)
    of_edges = blur(resize(edges.edges(grey), _HALF, _HALF), 0.75)
    return np.dstack(
        [_pooled(of_waves, weight, gabor.N_DIRECTIONS), _pooled(of_edges, weight, edges.N_DIRECTIONS)]
    )


def _pooled(answers: np.ndarray, weight: np.ndarray, n_directions: int) -> np.ndarray:
    """The root of their mean over a cell. Each scale has a mean of 1, so blur and contrast matter little."""
    field = np.sqrt(np.abs(cv2.blur(answers, (_CELL, _CELL))))
    means = np.tensordot(weight, field, 2).reshape(-1, n_directions).mean(1) / max(weight.sum(), 1)
    return field / np.maximum(means, 1e-6).repeat(n_directions)
