"""An active appearance model: one vector gives a face's landmarks and its shape-free picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull
from skimage.measure import points_in_poly

from recovery_engine.fitting.framing import SIDE, Framed
from recovery_engine.geometry.fields import sample
from recovery_engine.geometry.spline import Spline

_N_SHAPES, _N_TEXTURES, _N_MODES = 20, 40, 40
_MARGIN = 1.12  # the picture reaches past the jaw and the brows, so that their edges are in it
_PLACED_SIGMA_PX = 0.5
# Neighbouring pixels err together, so each is trusted far less than its own spread would say.
_PIXEL_VARIANCE = 8.0
_ITERATIONS, _STEP_LENGTHS = 15, (1.5, 1.0, 0.5, 0.25)
_NUDGES = 12


@dataclass(frozen=True)
class AppearanceModel:
    """Each mode is one standard deviation. The framing leaves little pose, and the modes hold that too."""

    shape: np.ndarray
    """(n, 2) the mean, in pixels of the framed picture."""
    shape_modes: np.ndarray
    texture: np.ndarray
    texture_modes: np.ndarray
    jacobian: np.ndarray
    """(modes, pixels) how the residual changes with each mode, on average over the training faces."""

    def search(self, face: Framed, start: np.ndarray, placed: np.ndarray) -> np.ndarray:
        """(n, 2) photo pixels, from a `start` whose `placed` points are nearly right."""
        start = face.from_photo(start)
        pulls = self.shape_modes[:, placed].reshape(len(self.shape_modes), -1) / _PLACED_SIGMA_PX
        targets = (start - self.shape)[placed].ravel() / _PLACED_SIGMA_PX
        prior = np.eye(len(pulls)) + pulls @ pulls.T
        code = np.linalg.solve(prior, pulls @ targets)
        trust = self.shape_free(face.weight, self.points(code)) / _PIXEL_VARIANCE
        normal = prior + (self.jacobian * trust) @ self.jacobian.T

        def cost(code: np.ndarray) -> float:
            misses = code @ pulls - targets
            return float(trust @ self.residual(face.grey, code) ** 2 + code @ code + misses @ misses)

        for _ in range(_ITERATIONS):
            gradient = (
                self.jacobian @ (trust * self.residual(face.grey, code)) + prior @ code - pulls @ targets
            )
            step = np.linalg.solve(normal, gradient)
            if (best := min((code, *(code - length * step for length in _STEP_LENGTHS)), key=cost)) is code:
                break
            code = best
        return face.to_photo(self.points(code))

    def points(self, code: np.ndarray) -> np.ndarray:
        return self.shape + np.tensordot(code, self.shape_modes, 1)

    def residual(self, grey: np.ndarray, code: np.ndarray) -> np.ndarray:
        return self.shape_free(grey, self.points(code)) - self.texture - code @ self.texture_modes

    def shape_free(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The picture's pixels, with its `points` warped to the mean shape."""
        return sample(picture, self._carry @ points)

    @cached_property
    def _carry(self) -> np.ndarray:
        centre, pixels = self.shape.mean(0), np.indices((SIDE, SIDE))[::-1].reshape(2, -1).T
        outline = (self.shape[ConvexHull(self.shape).vertices] - centre) * _MARGIN + centre
        return Spline(self.shape, pixels[points_in_poly(pixels, outline)])(np.eye(len(self.shape)), 1e-3)


def learn_appearance(faces: Sequence[tuple[Framed, np.ndarray]], rng: np.random.Generator) -> AppearanceModel:
    """From framed faces, each with its landmarks in photo pixels."""
    shapes, nothing = np.array([face.from_photo(points) for face, points in faces]), np.zeros(0)
    # The mean decides which pixels there are, so it is rounded now as it will be stored.
    model = AppearanceModel(
        shapes.mean(0).astype(np.float16).astype(float), nothing, nothing, nothing, nothing
    )
    textures = np.array(
        [model.shape_free(face.grey, own) for (face, _), own in zip(faces, shapes, strict=True)]
    )
    blocks = shapes.reshape(len(faces), -1), textures
    reduced = [_principal(block, n) for block, n in zip(blocks, (_N_SHAPES, _N_TEXTURES), strict=True)]
    codes = _principal(np.hstack([each / np.linalg.norm(each) for each in reduced]), _N_MODES)
    codes /= codes.std(0)
    of_shape, of_texture = (codes.T @ (block - block.mean(0)) / len(faces) for block in blocks)
    of_shape = of_shape.reshape(len(of_shape), -1, 2)
    model = replace(model, shape_modes=of_shape, texture=textures.mean(0), texture_modes=of_texture)
    nudges = rng.normal(0, 0.4, (len(faces), _NUDGES, codes.shape[1]))
    products = sum(
        own.T @ [model.residual(face.grey, code + n) - model.residual(face.grey, code - n) for n in own]
        for (face, _), code, own in zip(faces, codes, nudges, strict=True)
    )
    return replace(model, jacobian=np.linalg.solve(2 * np.einsum("fna,fnb->ab", nudges, nudges), products))


def _principal(rows: np.ndarray, n_axes: int) -> np.ndarray:
    from sklearn.decomposition import PCA  # slow to import

    return PCA(min(n_axes, len(rows) - 1, rows.shape[1]), random_state=0).fit_transform(rows)
