"""The landmark network's 468 points, and sets of them. Left and right are the person's own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


def indices(text: str) -> np.ndarray:
    return np.array(text.split(), int)


N_LANDMARKS = 468

OUTLINE = indices(
    "10 338 297 332 284 251 389 356 454 323 361 288 397 365 379 378 400 377 "
    "152 148 176 149 150 136 172 58 132 93 234 127 162 21 54 103 67 109"
)
RIGHT_EYE = indices("33 246 161 160 159 158 157 173 133 155 154 153 145 144 163 7")
LEFT_EYE = indices("263 466 388 387 386 385 384 398 362 382 381 380 374 373 390 249")
UNDER_NOSE = indices("64 219 237 1 457 439 294 327 2 98")
BROW_TOPS = indices("105 334")
INNER_LIPS = indices("78 191 80 81 82 13 312 311 310 415 308 324 318 402 317 14 87 178 88 95")

# The landmark that stands for each of iBUG's 68 points.
IBUG = indices(
    "127 234 93 58 172 136 149 148 152 377 378 365 397 288 323 454 356 "  # jaw
    "70 63 105 66 107 336 296 334 293 300 "  # brows
    "168 197 5 4 98 97 2 326 327 "  # nose
    "33 160 158 133 153 144 362 385 387 263 373 380 "  # eyes
    "61 39 37 0 267 269 291 405 314 17 84 181 "  # outer lips
    "78 82 13 312 308 317 14 87"  # inner lips
)


@dataclass(frozen=True, eq=False)
class LandmarkSet:
    """The landmarks that a face model is fitted to. They include iBUG's 68."""

    source: np.ndarray
    """(n,) the number of each among the network's points."""

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def ibug(self) -> np.ndarray:
        """(68,) the landmark that stands for each of iBUG's points."""
        return self.find(IBUG)

    def find(self, numbers: np.ndarray) -> np.ndarray:
        """The places in this set of those of the network's points that it has, in their order."""
        return np.nonzero(numbers[:, None] == self.source)[1]


ALL_LANDMARKS = LandmarkSet(np.arange(N_LANDMARKS))


def eye_centres(points: np.ndarray, landmarks: LandmarkSet = ALL_LANDMARKS) -> np.ndarray:
    """The right and the left eye of (n, 2 or 3) points: the middle of each one's corners."""
    return points[landmarks.ibug[[[36, 39], [45, 42]]]].mean(1)


def eye_distance(points: np.ndarray, landmarks: LandmarkSet = ALL_LANDMARKS) -> float:
    right, left = eye_centres(points, landmarks)
    return float(np.linalg.norm(left - right))
