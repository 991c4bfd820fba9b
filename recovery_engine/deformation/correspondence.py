"""Long-range correspondence: the 3D fits bridge pose and expression, and a robust flow does the rest."""

import numpy as np

from recovery_engine.deformation.black_anandan import black_anandan
from recovery_engine.deformation.flow import lattice
from recovery_engine.deformation.patch import Patch

_SMOOTHNESS = 4.0


def refine(first: Patch, second: Patch) -> np.ndarray:
    """The flow between two evened faces in the frontal frame. Only what both show has a say."""
    return black_anandan(first.grey, second.grey, first.weight * second.weight, _SMOOTHNESS, 2, 2)


def without_similarity(warp: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """An (h, w, 2) warp less its shift, turn and zoom, of which a photo says nothing."""
    places, moves = (each.reshape(-1, 2) @ np.array([1, 1j]) for each in (lattice(*weight.shape), warp))
    design, root = np.c_[places, np.ones(len(places))], np.sqrt(weight.ravel())
    left = moves - design @ np.linalg.lstsq(design * root[:, None], moves * root)[0]
    return np.c_[left.real, left.imag].reshape(warp.shape).astype(np.float32)
