"""Pictorial structures: a few parts of the face, tied in a tree by springs, and found all at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from recovery_engine.fitting.framing import SIDE, Framed
from recovery_engine.geometry.fields import sample

PARTS = np.array([36, 39, 42, 45, 17, 21, 22, 26, 33, 48, 54, 51, 57, 8])
"""Among iBUG's points: the corners of the eyes, brows and mouth, the nose's base, the lips and the chin."""

_SCALES_PX = 1.0, 2.0, 4.0
_ORDERS = [(down, order - down) for order in (1, 2, 3) for down in range(order + 1)]
_PLACED_SIGMA_PX = 0.5
# A part's filters overlap each other's and its neighbours', so its look counts for less than it claims.
_TRUST = 0.25
_RIDGE = 1e-3


@dataclass(frozen=True)
class Structure:
    looks: np.ndarray
    """(parts + 1, 27) each part's mean answer to the filters. The last is of any place in a face."""
    whitening: np.ndarray
    """(parts + 1, 27, 27)"""
    springs: np.ndarray
    """(parts - 1, 6), parents first: a parent, its child, and the mean and spread of their (x, y) offset."""

    def search(self, face: Framed, start: np.ndarray, placed: np.ndarray) -> np.ndarray:
        """(parts, 2) photo pixels: the best of all layouts that keep the `placed` points of `start`."""
        answers, axis = _answers(face.grey), np.arange(SIDE)
        strangeness = (((answers - self.looks[:, None, None]) @ self.whitening[:, None]) ** 2).sum(3) / 2
        costs = _TRUST * face.weight * (strangeness[:-1] - strangeness[-1])
        for cost, (x, y), is_placed in zip(costs, face.from_photo(start)[PARTS], placed[PARTS], strict=True):
            cost += is_placed * ((axis - x) ** 2 + (axis[:, None] - y) ** 2) / (2 * _PLACED_SIGMA_PX**2)
        return face.to_photo(best_layout(costs, self.springs))


def best_layout(costs: np.ndarray, springs: np.ndarray) -> np.ndarray:
    """(parts, 2) the pixels of least total cost, by dynamic programming from the leaves to part 0."""
    costs, axis, stretches = costs.copy(), np.arange(costs.shape[1]), []
    for parent, child, x, y, x_spread, y_spread in springs[::-1]:
        # By the parent's place, then the child's.
        across, down = (
            ((axis - axis[:, None] - mean) / spread) ** 2 / 2
            for mean, spread in ((x, x_spread), (y, y_spread))
        )
        in_rows = (costs[int(child), :, None] + across).min(2)
        costs[int(parent)] += (in_rows + down[..., None]).min(1)
        stretches.append((int(parent), int(child), across, down))
    places = np.zeros((len(costs), 2), int)
    places[0] = divmod(costs[0].argmin(), len(axis))[::-1]
    for parent, child, across, down in stretches[::-1]:
        total = costs[child] + across[places[parent, 0]] + down[places[parent, 1], :, None]
        places[child] = divmod(total.argmin(), len(axis))[::-1]
    return places


def learn_structure(faces: Sequence[tuple[Framed, np.ndarray]], rng: np.random.Generator) -> Structure:
    """From framed faces, each with its landmarks in photo pixels. The tree takes the stiffest springs."""
    places = np.array([face.from_photo(points)[PARTS] for face, points in faces])
    anywhere = rng.uniform(0.2 * SIDE, 0.8 * SIDE, (len(faces), 8, 2))
    answers = np.array(
        [
            sample(_answers(face.grey), np.r_[own, other])
            for (face, _), own, other in zip(faces, places, anywhere, strict=True)
        ]
    )
    groups = [*answers[:, : len(PARTS)].swapaxes(0, 1), np.concatenate(answers[:, len(PARTS) :])]
    covariances = np.array([np.cov(group.T) for group in groups]) + _RIDGE * np.eye(answers.shape[2])
    offsets = places[:, None] - places[:, :, None]
    mean, spread = offsets.mean(0), offsets.std(0)
    order, parents = breadth_first_order(minimum_spanning_tree(spread.prod(2)), 0, directed=False)
    return Structure(
        np.array([group.mean(0) for group in groups]),
        np.linalg.cholesky(np.linalg.inv(covariances)),
        # A whole pixel is the finest step, so no spring may be much stiffer than that.
        np.array(
            [[parents[i], i, *mean[parents[i], i], *np.hypot(spread[parents[i], i], 0.5)] for i in order[1:]]
        ),
    )


def _answers(grey: np.ndarray) -> np.ndarray:
    """(side, side, 27) Gaussian derivatives of three orders at three scales, scaled to a length of 1."""
    answers = np.dstack(
        [
            ndimage.gaussian_filter(grey, scale, order) * scale ** sum(order)
            for scale in _SCALES_PX
            for order in _ORDERS
        ]
    )
    return answers / np.sqrt((answers**2).sum(2, keepdims=True) + 0.01)
