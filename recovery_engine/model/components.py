"""The parts of the face."""

from enum import IntEnum


class Component(IntEnum):
    SKIN = 0
    JAW = 1
    """Where a beard may grow."""
    NOSE = 2
    BROW = 3
    EYE = 4
    LIPS = 5
    MOUTH = 6
