"""What a photo shows that the model does not, on the atlas."""

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur, ramp, resize, sample
from recovery_engine.model import colour
from recovery_engine.model.topology import N_LEVELS, Topology
from recovery_engine.representation.observation import Observation, photo_at
from recovery_engine.texturing.composition import unshaded
from recovery_engine.texturing.projection import draw

# In a tiny face, much of what the model cannot explain is noise: a little of the luma, and most of the
# chroma. The shares of the residual and of its blur that are kept, fitted on shrunken training portraits.
_KEPT, _KEPT_BLURRED = np.array([0.8, 0.1, 0.1], np.float32), np.array([0.2, 0.3, 0.3], np.float32)
_TINY, _CLEAN = 0.2, 0.5
_TO_GREY = np.full((3, 3), 1 / 3, np.float32)


def residual(image: np.ndarray, view: Observation, model: np.ndarray, topology: Topology) -> np.ndarray:
    """(side, side, 3) RGB differences from the `model` atlas, with the light taken off. 0 where unseen."""
    side = len(model)
    places = topology.to_picture(view.sight.projected[:, :2])
    light = topology.to_picture(np.column_stack([view.light.shading, view.seen]))
    if view.level == N_LEVELS:
        difference = unshaded(
            photo_at(image, places, side / topology.side / view.sight.resolution, side), light, model
        )
    else:
        pixels, origin = _in_pixels(image, view, model, topology)
        left_over = sample(pixels, resize(places - origin, side, side), cv2.INTER_CUBIC)
        difference = unshaded(left_over, light, np.zeros_like(model))
    return cv2.transform(difference, _TO_GREY) if view.is_grey else difference


def _in_pixels(
    image: np.ndarray, view: Observation, model: np.ndarray, topology: Topology
) -> tuple[np.ndarray, np.ndarray]:
    """The photo less the model as this sensor would see it. So the model's finer detail is left to show."""
    drawing = draw(model, view, image.shape, int(np.ceil(1 / view.sight.resolution)), topology)
    photo = image[drawing.region].astype(np.float32)
    scene = cv2.resize(photo, drawing.seen.shape[::-1], interpolation=cv2.INTER_CUBIC)
    scene += ramp(drawing.seen, 0, 0.15)[..., None] * (drawing.face - scene)
    left_over = colour.to_ycc(photo - resize(scene, *photo.shape[1::-1]))
    denoised = _KEPT * left_over + _KEPT_BLURRED * blur(left_over, 1.0)
    left_over += ramp(view.sight.resolution, _CLEAN, _TINY) * (denoised - left_over)
    return colour.to_rgb(left_over), np.array([drawing.region[1].start, drawing.region[0].start], np.float32)
