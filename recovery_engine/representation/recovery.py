"""The whole face, from what its views show of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recovery_engine.model import colour, schemes
from recovery_engine.model.face_model import FaceModel
from recovery_engine.model.shape import ShapeModel
from recovery_engine.model.template import EYE_DISTANCE_MM
from recovery_engine.representation.observation import Observation

# The bases are scaled by each component's deviation, so a ridge is the variance of the model's error.
SHAPE_RIDGE = 5.0
TEXTURE_RIDGE = 0.05
_SYMMETRY_WEIGHT = 0.5


@dataclass(frozen=True)
class Recovery:
    shape_coefficients: np.ndarray
    texture_coefficients: np.ndarray
    vertices: np.ndarray
    """(n, 3) millimetres, with the first view's expression."""
    colour: np.ndarray
    """(n, 3) the pure model's luma and chroma."""

    @property
    def coefficients(self) -> np.ndarray:
        return np.concatenate([self.shape_coefficients, self.texture_coefficients])


def solve(observations: Sequence[Observation], model: FaceModel) -> Recovery:
    shape, texture, template = model.shape, model.texture, model.template
    position, position_weight = _pooled([(view.position, view.position_weight) for view in observations])
    identity = shape.basis.solve_l2(
        (position - shape.surface.mean).ravel(), position_weight.ravel(), SHAPE_RIDGE
    )
    neutral = shape.surface.neutral(identity)
    vertices = neutral + _detail(position - neutral, position_weight, shape)
    vertices *= EYE_DISTANCE_MM / schemes.eye_distance(vertices[template.landmark_vertices])

    values, weight = _pooled([(view.colour, view.colour_weight) for view in observations])
    # Faces are more symmetric than the light in the training photos, so the far side is a weak witness.
    borrowed = _SYMMETRY_WEIGHT * weight[template.mirror] * (1 - np.minimum(weight, 1))
    borrowed *= 1 - (template.eyes | template.mouth)[:, None]
    values, weight = _pooled([(values, weight), (values[template.mirror], borrowed)])
    m, w = colour.pack(values, template) - texture.mean, colour.pack(weight, template, 1)
    coefficients = texture.basis.solve_l2(m, w, TEXTURE_RIDGE)
    fitted = colour.unpack(texture.mean + coefficients @ texture.components, template)
    if all(view.is_grey for view in observations):
        fitted[:, 1:] = 0
    return Recovery(
        identity, coefficients, vertices + shape.surface.movement(observations[0].expression), fitted
    )


def _pooled(views: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """One measurement and weight that give the same least-squares answer as all the views."""
    values, weights = np.array(views).swapaxes(0, 1)
    total = (weights**2).sum(0)
    return (weights**2 * values).sum(0) / np.maximum(total, 1e-12), np.sqrt(total)


def _detail(residual: np.ndarray, weight: np.ndarray, shape: ShapeModel) -> np.ndarray:
    """What the photo shows and the model cannot express, such as the height of a brow."""
    template = shape.template
    own = np.minimum(weight, 1) ** 2
    twin = own[template.mirror] * (1 - own)
    evidence = own * residual + twin * residual[template.mirror] * [-1, 1, 1]
    # Smoothed, since weights change quickly at the edge of what is seen.
    return template.blur(evidence, 1.5) / (template.blur(own + twin, 1.5) * 0.9 + 0.1)
