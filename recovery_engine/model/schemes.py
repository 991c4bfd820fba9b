"""Named groups of the 468 landmarks. Rings are in order; left and right are the person's own."""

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


def eye_centres(points: np.ndarray) -> np.ndarray:
    """The right and the left eye of (468, 2 or 3) points: the middle of each one's corners."""
    return np.stack([points[eye[[0, 8]]].mean(0) for eye in (RIGHT_EYE, LEFT_EYE)])


def eye_distance(points: np.ndarray) -> float:
    right, left = eye_centres(points)
    return float(np.linalg.norm(left - right))
