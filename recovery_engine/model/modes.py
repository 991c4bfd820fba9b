"""A linear model of points."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Modes:
    """Points, in millimetres, that move with identity and expression."""

    mean: np.ndarray
    """(n, 3)"""
    identity: np.ndarray
    """(k, n, 3), one standard deviation each."""
    expression: np.ndarray
    """(e, n, 3), each at full strength."""

    def at(self, indices: np.ndarray) -> "Modes":
        return Modes(self.mean[indices], self.identity.take(indices, 1), self.expression.take(indices, 1))

    def neutral(self, identity: np.ndarray) -> np.ndarray:
        return self.mean + _mixed(identity, self.identity)

    def movement(self, expression: np.ndarray) -> np.ndarray:
        return _mixed(expression, self.expression)

    def points(self, identity: np.ndarray, expression: np.ndarray) -> np.ndarray:
        return self.neutral(identity) + self.movement(expression)


def _mixed(shares: np.ndarray, modes: np.ndarray) -> np.ndarray:
    return (shares.astype(np.float32) @ modes.reshape(len(modes), -1)).reshape(-1, 3)
