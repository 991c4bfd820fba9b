"""Normal equations with bounds on some unknowns."""

import numpy as np

_SLACK = 1e-9


def bounded_solve(normal: np.ndarray, gradient: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The x between `low` and `high` that minimises x'Nx / 2 - g'x, by an active set.

    It starts from x = 0 with the bounds that hold there. In a fit those seldom change from step to step,
    so one or two linear systems mostly settle it.
    """
    unit = np.diag(normal) ** -0.5
    normal, gradient, low, high = normal * unit * unit[:, None], gradient * unit, low / unit, high / unit
    x = np.clip(0, low, high)
    held = (x <= low + _SLACK) | (x >= high - _SLACK)
    for _ in range(10 * len(x)):
        free, move = np.flatnonzero(~held), np.zeros_like(x)
        move[free] = np.linalg.solve(normal[np.ix_(free, free)], (gradient - normal @ x)[free])
        room = np.divide(
            np.where(move < 0, low, high) - x, move, out=np.full_like(x, np.inf), where=move != 0
        )
        x = np.clip(x + min(room.min(), 1) * move, low, high)
        if room.min() < 1:
            held[room.argmin()] = True
            continue
        pull = gradient - normal @ x
        inwards = held * np.where(x <= low + _SLACK, pull, -pull)
        if inwards.max() <= _SLACK:
            break
        held[inwards.argmax()] = False
    return x * unit
