"""Eigenfaces and Fisherfaces: faces as a few numbers, compared by their cosine."""

from dataclasses import dataclass

import numpy as np

from recovery_engine.deformation.patch import Patch


@dataclass(frozen=True)
class Subspace:
    mean: np.ndarray
    axes: np.ndarray
    """(k, pixels)"""

    def code(self, face: Patch) -> np.ndarray:
        """Of length 1. What is hidden is taken to be as in the mean face."""
        code = self.axes @ (face.weight.ravel() * (face.grey.ravel() - self.mean))
        return code / max(float(np.linalg.norm(code)), 1e-9)


def eigenfaces(faces: list[Patch], n_axes: int) -> Subspace:
    """The directions in which faces vary most."""
    mean, rows = _centred(faces)
    from sklearn.decomposition import PCA  # slow to import

    return Subspace(mean, PCA(min(n_axes, len(rows) - 1), random_state=0).fit(rows).components_)


def fisherfaces(faces: list[Patch], people: np.ndarray, n_eigenfaces: int, n_axes: int) -> Subspace:
    """Among the eigenfaces, the directions in which people differ most for how much each one varies."""
    space = eigenfaces(faces, n_eigenfaces)
    codes = _centred(faces)[1] @ space.axes.T
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    scalings = LinearDiscriminantAnalysis().fit(codes, people).scalings_[:, :n_axes]
    return Subspace(space.mean, (scalings.T @ space.axes).astype(np.float32))


def _centred(faces: list[Patch]) -> tuple[np.ndarray, np.ndarray]:
    greys, weights = np.array([(face.grey.ravel(), face.weight.ravel()) for face in faces]).swapaxes(0, 1)
    mean = (greys * weights).sum(0) / np.maximum(weights.sum(0), 1e-6)
    return mean, weights * (greys - mean)
