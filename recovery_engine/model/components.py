"""The parts of the face, as rings of landmarks."""

from enum import IntEnum

import numpy as np

from recovery_engine.model import schemes


class Component(IntEnum):
    SKIN = 0
    JAW = 1
    """Where a beard may grow."""
    NOSE = 2
    BROW = 3
    EYE = 4
    LIPS = 5
    MOUTH = 6


# A later ring is drawn over an earlier one.
RINGS = (
    (Component.JAW, np.r_[schemes.indices("147 207 203 98 327 423 427 376"), schemes.OUTLINE[8:29]]),
    (Component.NOSE, schemes.indices("168 122 217 129 98 2 327 358 437 351")),
    (Component.BROW, schemes.indices("71 68 104 69 108 9 55 222 223 224 225 156")),
    (Component.BROW, schemes.indices("301 298 333 299 337 9 285 442 443 444 445 383")),
    (Component.EYE, schemes.indices("226 225 224 223 222 221 244 233 232 231 230 229 228")),
    (Component.EYE, schemes.indices("446 445 444 443 442 441 464 453 452 451 450 449 448")),
    (Component.LIPS, schemes.IBUG[48:60]),
    (Component.MOUTH, schemes.INNER_LIPS),
)  # fmt: skip
