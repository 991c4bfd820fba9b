"""One set of landmarks from several people's, and how far they disagree (thesis, section 4.1.3)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

# About the error of a careful click. Votes that are closer than this count alike.
_CLICK_PX = 0.8
_ROUNDS = 20


@dataclass(frozen=True)
class Consensus:
    points: np.ndarray
    """(n, 2) pixels."""
    hidden: np.ndarray
    """(n,) True where at least half of the people marked the point hidden."""
    covariance: np.ndarray
    """(n, 2, 2) of the people's positions, in square pixels."""

    @property
    def sigma(self) -> np.ndarray:
        """(n,) pixels along one axis. A fit adds this to the point's own error, and so weighs it less."""
        return np.sqrt(np.trace(self.covariance, axis1=1, axis2=2) / 2)

    @property
    def ellipses(self) -> np.ndarray:
        """(n, 3): the long and short radius at one standard deviation, and degrees from +x towards +y."""
        variances, axes = np.linalg.eigh(self.covariance)
        angles = np.degrees(np.arctan2(axes[:, 1, 1], axes[:, 0, 1])) % 180
        return np.column_stack([np.sqrt(variances.clip(0))[:, ::-1], angles])


def agree_on_points(points: np.ndarray, hidden: np.ndarray, placed: np.ndarray) -> Consensus:
    """From k people's (k, n, 2) points, with (k, n) flags for hidden and for placed by that person.

    Those who call a point hidden only guess where it is, so they have no say unless all do. All who left
    a point where the model put it repeat one measurement, so it counts once.
    """
    voting = ~hidden | hidden.all(0)
    votes = [_votes(points[say, index], placed[say, index]) for index, say in enumerate(voting.T)]
    covariance = [np.cov(each.T) if len(each) > 1 else np.zeros((2, 2)) for each in votes]
    centres = np.array([_robust_mean(each) for each in votes])
    return Consensus(centres, 2 * hidden.sum(0) >= len(hidden), np.array(covariance))


def agree_on_mask(masks: Iterable[np.ndarray]) -> tuple[np.ndarray, float | None]:
    """The pixels that at least half of the people hid, and the share of all marked pixels that all hid.

    A tie is hidden, since a scarf taken for skin does more harm than skin that is left out.
    """
    counts, n_masks = np.zeros((), np.uint8), 0
    for mask in masks:
        counts, n_masks = counts + mask, n_masks + 1
    marked = np.count_nonzero(counts)
    return counts >= (n_masks + 1) // 2, np.count_nonzero(counts == n_masks) / marked if marked else None


def _votes(positions: np.ndarray, placed: np.ndarray) -> np.ndarray:
    return positions if placed.all() else np.vstack([positions[placed], positions[~placed].mean(0)])


def _robust_mean(votes: np.ndarray) -> np.ndarray:
    """A mean in which a vote weighs less the further it is from the rest. Two votes give their middle."""
    centre = np.median(votes, axis=0)
    scale = 2 * max(float(np.median(np.linalg.norm(votes - centre, axis=1))), _CLICK_PX)
    for _ in range(_ROUNDS):
        centre = np.average(votes, axis=0, weights=1 / (1 + ((votes - centre) ** 2).sum(1) / scale**2))
    return centre
