"""Carries a face model's identity modes over to other points of the same head."""

import numpy as np

from recovery_engine.model.modes import Modes

# Keeps the mixture small where few landmarks leave it open. In square millimetres.
_RIDGE = 1e-3


def in_identity_of(wanted: Modes, landmarks: Modes, points: Modes) -> Modes:
    """`points`, with the identity modes that make `landmarks`, on the same head, move as `wanted` do."""
    own = _with_similarity(landmarks)
    gram = own @ own.T + _RIDGE * np.eye(len(own))
    mixture = np.linalg.solve(gram, own @ wanted.identity.reshape(len(wanted.identity), -1).T).T
    identity = mixture.astype(np.float32) @ _with_similarity(points).astype(np.float32)
    return Modes(points.mean, identity.reshape(len(mixture), -1, 3), points.expression)


def similarity_modes(mean: np.ndarray) -> np.ndarray:
    """(7, n, 3) how points move as they grow, shift and turn."""
    shifts = np.broadcast_to(np.eye(3)[:, None], (3, *mean.shape))
    return np.concatenate([mean[None], shifts, np.cross(np.eye(3)[:, None], mean)])


def _with_similarity(modes: Modes) -> np.ndarray:
    """A face model's modes are freed of the moves that a camera makes too."""
    return np.concatenate([modes.identity, similarity_modes(modes.mean)]).reshape(-1, modes.mean.size)
