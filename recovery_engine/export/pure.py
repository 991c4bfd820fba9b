"""The texture that the face model gives alone, before the photo's own pixels are laid over it."""

import io

import cv2
import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.export.face import TexturedFace
from recovery_engine.geometry.fields import ramp
from recovery_engine.model import colour
from recovery_engine.model.face_model import FaceModel
from recovery_engine.representation.recovery import toned_rim
from recovery_engine.settings import Solver
from recovery_engine.texturing.head import texture_head

_SIDE = 512
_GREY_LEVELS = 3


def pure_atlas(face: TexturedFace, coefficients_file: bytes, solver: Solver, model: FaceModel) -> np.ndarray:
    """From a stored result's coefficients.npy, and the model and solver that made it."""
    texture, topology, whole, face = model.texture, model.topology, face, face.alone
    try:
        coefficients = np.load(io.BytesIO(coefficients_file))[len(model.shape.surface.identity) :]
        mixture = coefficients @ texture.atoms if solver == Solver.L1 else coefficients
        fitted = colour.unpack(texture.mean + mixture @ texture.components, topology)
    except (EOFError, IndexError, TypeError, ValueError) as error:
        raise InputError("The result's coefficients.npy is damaged.") from error
    # In a small face even what was seen is only in part observed.
    observed = face.shares[:, 0]
    fitted = toned_rim(fitted, ramp(observed, 0.01, max(observed.max(), 0.02)), model)
    if np.median(np.ptp(face.at_vertices(face.atlas), axis=1)) < _GREY_LEVELS:
        fitted[:, 1:] = 0
    atlas = cv2.resize(
        colour.to_rgb(topology.to_picture(fitted)), (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC
    )
    atlas = atlas.round().clip(0, 255).astype(np.uint8)
    return texture_head([], [], atlas, model.shape).atlas if whole.has_head else atlas
