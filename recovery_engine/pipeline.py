"""The stages of a recovery, in order."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

import numpy as np

from recovery_engine.errors import InputError, NoFaceError
from recovery_engine.fitting.landmarks import fit
from recovery_engine.io import sidecars
from recovery_engine.io.images import decode_image, read_bytes
from recovery_engine.model.face_model import FaceModel, default_model
from recovery_engine.perception import networks
from recovery_engine.perception.annotation import annotate, conceal
from recovery_engine.perception.detection import Detection, find_faces
from recovery_engine.perception.landmarks import box_around
from recovery_engine.representation.observation import observe
from recovery_engine.representation.recovery import solve
from recovery_engine.result import Recipe, Result
from recovery_engine.texturing.atlas import texture
from recovery_engine.version import VERSION

Source = Path | str | BinaryIO | np.ndarray


class Stage(StrEnum):
    ANNOTATE = "annotate"
    FIT = "fit"
    OBSERVE = "observe"
    SOLVE = "solve"
    TEXTURE = "texture"


@dataclass(frozen=True)
class Photo:
    image: np.ndarray
    sha256: str
    mask: np.ndarray | None = None
    points68: np.ndarray | None = None


def load_photo(source: Source, mask: np.ndarray | None = None) -> Photo:
    """A photo with its hash. For a path, the mask and landmark files beside it are read too."""
    if isinstance(source, np.ndarray):
        image = _as_rgb(source)
        return Photo(image, hashlib.sha256(image).hexdigest(), _checked(mask, image))
    source = Path(source) if isinstance(source, str) else source
    content = read_bytes(source)
    image, points68 = decode_image(content), None
    if isinstance(source, Path):
        mask, points68 = (
            sidecars.mask_beside(source) if mask is None else mask,
            sidecars.points_beside(source),
        )
    return Photo(image, hashlib.sha256(content).hexdigest(), _checked(mask, image), points68)


def choose_face(photo: Photo, face: int | Detection) -> tuple[Detection, int]:
    """The face to recover, and how many were found. A box or landmarks from the user need no search."""
    if isinstance(face, Detection):
        return face, 1
    if photo.points68 is not None:
        points = photo.points68
        roll = networks.roll_of(points[36:42].mean(0), points[42:48].mean(0), points[60:].mean(0))
        box = box_around(points, roll)
        if box.size < 4 or not (0 <= box.x < photo.image.shape[1] and 0 <= box.y < photo.image.shape[0]):
            raise InputError("The points of its .pts file do not outline a face inside the photo.")
        return Detection(**asdict(box)), 1
    faces = find_faces(conceal(photo.image, photo.mask))
    if not 1 <= face <= len(faces):
        raise NoFaceError(f"There is no face {face}: the photo holds {len(faces)}, numbered from 1.")
    return faces[face - 1], len(faces)


def recover(
    source: Source,
    *,
    face: int | Detection = 1,
    mask: np.ndarray | None = None,
    model: FaceModel | None = None,
    on_stage: Callable[[Stage], None] | None = None,
) -> Result:
    """Recover a 3D face from a photo: a path, an open file, or an (h, w, 3) RGB or (h, w) grey uint8 array.

    `mask` is (h, w) and true where the face is hidden. `on_stage` is called as each stage
    starts, and cancels the recovery by raising.
    """
    start = on_stage or (lambda _: None)
    start(Stage.ANNOTATE)
    photo = load_photo(source, mask)
    box, faces_found = choose_face(photo, face)
    annotation = annotate(photo.image, box, photo.mask, photo.points68)
    start(Stage.FIT)
    model = model or default_model()
    fitted = fit([annotation], model.shape)
    start(Stage.OBSERVE)
    observation = observe(photo.image, annotation, fitted, model.shape)
    start(Stage.SOLVE)
    recovery = solve([observation], model)
    start(Stage.TEXTURE)
    surface = texture([photo.image], [annotation], [observation], recovery, model.template)
    recipe = Recipe(
        version=VERSION,
        input_sha256=photo.sha256,
        mask_sha256=None if photo.mask is None else hashlib.sha256(np.packbits(photo.mask)).hexdigest(),
        annotation=annotation.to_json(),
        settings={"solver": "l2", "face": face if isinstance(face, int) else asdict(face)},
        model_sha256=model.sha256,
        networks=networks.hashes(),
    )
    return Result(
        photo.image, box, faces_found, annotation, fitted, observation, recovery, surface, model, recipe
    )


def _as_rgb(array: np.ndarray) -> np.ndarray:
    if array.dtype != np.uint8 or array.size == 0 or not (array.ndim == 2 or array.shape[2:] == (3,)):
        raise InputError(
            f"An image array is uint8 and (h, w, 3) or (h, w), not {array.dtype} and {array.shape}."
        )
    return np.ascontiguousarray(np.dstack([array] * 3) if array.ndim == 2 else array)


def _checked(mask: np.ndarray | None, image: np.ndarray) -> np.ndarray | None:
    if mask is not None and mask.shape != image.shape[:2]:
        sizes = (" x ".join(map(str, shape[::-1])) for shape in (mask.shape, image.shape[:2]))
        raise InputError("The mask is {} pixels, but the upright photo is {}.".format(*sizes))
    return None if mask is None or not mask.any() else mask.astype(bool)
