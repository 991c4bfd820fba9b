"""Boxes on photos, measured from the picture's top-left corner as SVG and array slices want them."""

from typing import NamedTuple

HEAD_TO_FACE = 1.9  # a detector's box holds brow to chin; this much more shows hair, ears and neck


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def square_within(x: float, y: float, side: float, width: int, height: int) -> Box:
    """The part of a square, centred on image point (x, y), that lies inside the picture."""
    left = min(max(round(x + 0.5 - side / 2), 0), width - 1)
    top = min(max(round(y + 0.5 - side / 2), 0), height - 1)
    right = min(max(round(x + 0.5 + side / 2), left + 1), width)
    bottom = min(max(round(y + 0.5 + side / 2), top + 1), height)
    return Box(left, top, right - left, bottom - top)


def surroundings(x: float, y: float, size: float, width: int, height: int) -> Box:
    """The head around a detected face."""
    return square_within(x, y, size * HEAD_TO_FACE, width, height)
