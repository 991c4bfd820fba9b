"""What a file says about one face, whatever its format."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.io.images import MAX_PIXELS

N_POINTS = 68
# Named as Menpo names them, in which left is the picture's and not the person's.
GROUPS = {
    "jaw": range(17),
    "left_eyebrow": range(17, 22),
    "right_eyebrow": range(22, 27),
    "nose": range(27, 36),
    "left_eye": range(36, 42),
    "right_eye": range(42, 48),
    "mouth": range(48, 68),
}
_LINES = [range(17), range(17, 22), range(22, 27), range(27, 31), range(31, 36)]
_RINGS = [range(36, 42), range(42, 48), range(48, 60), range(60, 68)]
EDGES = [
    edge for path in [*_LINES, *([*ring, ring[0]] for ring in _RINGS)] for edge in itertools.pairwise(path)
]
POINT_NAMES = [str(number) for number in range(1, N_POINTS + 1)]
_LONGEST_NAME, _LONGEST_QUOTE = 1000, 200
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class AnnotatedPicture:
    name: str
    size: tuple[int, int] | None
    """Width and height, where the file states them."""
    sha256: str = ""
    """Of the photo's file. frweb's own exports state it."""

    @property
    def hash_field(self) -> dict[str, str]:
        return {"sha256": self.sha256} if self.sha256 else {}

    @classmethod
    def stated(cls, name: str, size: tuple[int, int] | None, sha256: object = None) -> "AnnotatedPicture":
        """As a file gives it. Its name is stored, and a mask of its size may be made."""
        if len(name) > _LONGEST_NAME or _NOT_TEXT.search(name):
            raise ValueError(f"a picture's name is not text of at most {_LONGEST_NAME:,} characters")
        if size and (min(size) < 0 or max(*size, size[0] * size[1]) > MAX_PIXELS):
            raise ValueError(f"a picture's size is negative, or over {MAX_PIXELS // 10**6} megapixels")
        return cls(name, size, str(sha256 or "").lower())


@dataclass(frozen=True)
class Marks:
    """Each part is None where the file says nothing of it."""

    points: np.ndarray | None = None
    """(68, 2) pixels in iBUG's order and frweb's conventions. NaN where the file gives no position."""
    hidden: np.ndarray | None = None
    """(68,) bool, and true for each point that has no position."""
    mask: Callable[[], np.ndarray] | None = None
    """Makes the (h, w) mask, so that a file of many faces never has all its masks in memory."""
    picture: AnnotatedPicture | None = None


@dataclass(frozen=True)
class Reading:
    faces: list[Marks]
    passed_over: list[str]
    """A sentence for each kind of thing in the file that is not a face of 68 points or a hidden area."""


@contextlib.contextmanager
def reading(part: str) -> Iterator[None]:
    """Turns the errors of walking a document that has the wrong shape into one that names the place."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{part} lacks {error}.") from error
    except (AttributeError, IndexError, OverflowError, RecursionError, TypeError, ValueError) as error:
        cause = _NOT_TEXT.sub("\ufffd", str(error)[:_LONGEST_QUOTE])  # it may quote the file
        raise InputError(f"{part} is malformed: {cause}.") from error


def numbers(values: Any) -> np.ndarray:  # noqa: ANN401
    """An array of coordinates from a document. A null becomes NaN."""
    array = np.array(values, float)
    if (np.abs(array) > 1e6).any():
        raise ValueError("a number is far beyond any photo")
    return array


def order_by_name(names: Sequence[object]) -> np.ndarray:
    """The order that sorts points named 1 to 68, or 0 to 67. Others are taken in the order given."""
    texts = [str(name).strip() for name in names]
    if all(text.isdecimal() for text in texts):
        ranks = np.array(texts, int)
        if len(set(ranks)) == len(ranks):
            return ranks.argsort()
        raise ValueError("two points have the same number")
    return np.arange(len(texts))
