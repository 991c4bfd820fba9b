"""How two photos of one person differ, against how two people do: after warping, and in the warp itself."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from recovery_engine.deformation.sketch import Pairs

# Rounding to so few levels changes no score by much, and halves the file.
_LEVELS = 31


@dataclass(frozen=True)
class Contrast:
    """The directions in which strangers differ most, each in units of how much one person does."""

    mean: np.ndarray
    levels: np.ndarray
    """(k, d) whole numbers."""
    steps: np.ndarray
    """(k,) the size of a level."""

    def cosines(self, pairs: np.ndarray) -> np.ndarray:
        """Of (n, 2, d) departures from the mean."""
        codes = (pairs.reshape(2 * len(pairs), -1) @ self.levels.T * self.steps).reshape(len(pairs), 2, -1)
        return codes.prod(1).sum(1) / np.maximum(np.linalg.norm(codes, axis=2).prod(1), 1e-9)


def learn_contrast(
    mean: np.ndarray,
    basis: np.ndarray,
    same: np.ndarray,
    different: np.ndarray,
    n_axes: int,
    doubt: float,
    ridge: float,
) -> Contrast:
    """From two covariances of differences, in the coordinates of a (k, d) `basis`.

    One person varies in more ways than training showed, so a share, `doubt`, of how strangers do is added.
    """
    widened = same + doubt * different
    widened = widened + ridge * np.trace(widened) / len(same) * np.eye(len(same))
    axes = linalg.eigh(different, widened)[1].T[::-1][:n_axes] @ basis
    steps = np.abs(axes).max(1) / _LEVELS
    return Contrast(
        mean, np.round(axes / steps[:, None]).astype(np.int8), (steps / steps.max()).astype(np.float32)
    )


@dataclass(frozen=True)
class Statistics:
    residual: Contrast
    warp: Contrast

    def terms(self, pairs: Pairs) -> np.ndarray:
        """(n, 2) how alike the faces are after the warp, and how like one person's the warp is."""
        return np.column_stack(
            [
                self.residual.cosines(departures(pairs, self.residual.mean)),
                self.warp.cosines(pairs.shapes - self.warp.mean),
            ]
        )


def departures(pairs: Pairs, mean: np.ndarray) -> np.ndarray:
    """(n, 2, d) the jets less their mean, and 0 in both faces where either is hidden."""
    shown = np.minimum(2 * pairs.seen, 1)[:, None, :, None]
    return ((pairs.jets - mean) * shown).reshape(len(shown), 2, -1)
