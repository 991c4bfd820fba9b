"""The completion network's face, laid over the linear one: in the photo, and from there on the atlas."""

from dataclasses import replace

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, extend, ramp
from recovery_engine.geometry.window import reduced_region
from recovery_engine.model import colour
from recovery_engine.model.topology import Topology
from recovery_engine.perception.annotation import clearance
from recovery_engine.representation import completion
from recovery_engine.representation.observation import Observation
from recovery_engine.texturing.mirroring import mirror_weight
from recovery_engine.texturing.restoration import grown

# The two err in different ways, so a mixture beats either. Chosen on held-out training faces.
_LINEAR_SHARE = 0.25
# In the network's crop.
_DEEP_PX, _TONE_PX, _OUTLINE_PX = 3.0, 3.0, 4.0
_CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
_TO_EDGE = np.minimum(np.arange(completion.SIDE), np.arange(completion.SIDE)[::-1]).astype(np.float32)
_VIGNETTE = np.outer(*[ramp(_TO_EDGE, 0, 12)] * 2)


def corrected(
    linear: np.ndarray, image: np.ndarray, mask: np.ndarray | None, view: Observation, topology: Topology
) -> tuple[np.ndarray, np.ndarray]:
    """The `linear` restoration of an image plus what it has missed, and the same to take the texture from.

    Only the difference is added, so detail that is finer than the network's crop stays.
    """
    factor, sight = len(linear) // len(image), view.sight
    points = sight.projected[topology.landmark_vertices[topology.landmark_set.ibug], :2]
    part, origin, _ = reduced_region(image, completion.window_around(points).to_photo(_CORNERS), 1)
    (left, top), (height, width) = origin, part.shape[:2]
    hidden = None if mask is None else mask[top : top + height, left : left + width]
    # In a small photo, a pixel more would take much of what there is.
    hidden = grown(hidden) if hidden is not None and factor == 1 else hidden
    seen, own = (
        completion.Measurements.of(part, hidden, points - origin),
        completion.window_around(points - origin),
    )
    window = own.zoomed(factor)
    box = np.s_[top * factor : (top + height) * factor, left * factor : (left + width) * factor]
    missed = seen.completed() - window.cut(linear[box], completion.SIDE, cv2.BORDER_REPLICATE)
    if view.is_grey:
        missed = (missed @ colour.LUMA)[..., None].repeat(3, 2)
    share: np.ndarray | float = 1 - _LINEAR_SHARE
    if hidden is not None and factor == 1:
        share *= ramp(blur(hidden.astype(np.float32), 0.7 * sight.resolution), 0.1, 0.5)[..., None]

    def plus(change: np.ndarray) -> np.ndarray:
        picture, change = linear.copy(), (change * (_VIGNETTE * seen.drawn)[..., None]).astype(np.float32)
        change = share * window.spread(change, linear[box].shape, cv2.INTER_CUBIC)
        picture[box] = cv2.add(linear[box], change, dtype=cv2.CV_8U)
        return picture

    face = own.from_photo(sight.projected[sight.facing > 0, :2] - origin) * completion.SIDE
    return plus(missed), plus(_broad_part(missed, seen.known, face))


def _broad_part(missed: np.ndarray, known: np.ndarray, face: np.ndarray) -> np.ndarray:
    """Deep in a gap the network blurs each feature, and the outline, since it is unsure where they lie.

    On the mesh their places are fixed, so there the model's crisp ones stay, and only the tone is taken.
    """
    inside = cv2.fillConvexPoly(np.zeros_like(known), cv2.convexHull(face.astype(np.int32)), 1)
    tone = blur(extend(missed, ramp(blur(inside, _OUTLINE_PX), 0.8, 0.95)), _TONE_PX)
    return missed + ramp(blur(1 - known, _DEEP_PX), 0.55, 0.9)[..., None] * (tone - missed)


def seen_in(restored: np.ndarray, factor: int, view: Observation, topology: Topology) -> Observation:
    """The view as if the `restored` picture were its photo. What the other side shows is still mirrored."""
    sight, projected = view.sight, view.sight.projected.copy()
    projected[:, :2] = (projected[:, :2] + 0.5) * factor - 0.5
    resolution = sight.resolution * factor
    in_frame = ramp(clearance(projected[:, :2], restored.shape, None, 0) / resolution, 1, 3)
    filled = (sight.facing - sight.seen) * in_frame * (1 - mirror_weight(view.seen, topology))
    return replace(
        view, sight=replace(sight, projected=projected, resolution=resolution), seen=view.seen + filled
    )
