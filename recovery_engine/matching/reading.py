"""From a photo to what the face network makes of it, as a reference or as a probe."""

import hashlib
import json
from dataclasses import dataclass, replace

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.fitting.optimiser import fit
from recovery_engine.fitting.redetection import redetect_landmarks
from recovery_engine.fitting.state import Fit
from recovery_engine.geometry.window import Window
from recovery_engine.inputs import Photo, View, prepare, read_source
from recovery_engine.io.mark import has_label, is_marked
from recovery_engine.matching.conditions import Condition, ProbeQuality
from recovery_engine.matching.enhancer import enhanced
from recovery_engine.model.face_model import FaceModel
from recovery_engine.occlusion import coarse as occlusion
from recovery_engine.occlusion.automatic import without_frames
from recovery_engine.perception import crops, store
from recovery_engine.perception.detection import find_plain_faces
from recovery_engine.perception.face_network import FaceNetwork, unit
from recovery_engine.perception.landmarks import glance
from recovery_engine.perception.networks import detected_points
from recovery_engine.perception.sharpness import sharpness
from recovery_engine.perception.unet import UNet
from recovery_engine.pipeline.quality import quality_of
from recovery_engine.pipeline.stages import refuse_profiles

AS_IT_IS, EYES_GREYED, LOWER_FACE_GREYED, COARSENED = REFERENCE_VIEWS = range(4)
_COARSE_EYE_PX = 10
_TURNED_BELOW = 0.62  # the frontality at about 45 degrees
_SURE_BELIEF = 0.9
# Raise it with any change to the code that finds, aligns or reads a face, which a key cannot see.
_REVISION = 1


@dataclass(frozen=True)
class Sighting:
    """A face, located in its photo."""

    photo: Photo
    window: Window
    """Aligned as well as can be."""
    detectors_window: Window | None
    """Aligned by YuNet's five points, if it sees the face."""
    quality: ProbeQuality


@dataclass(frozen=True)
class Reading:
    """What the face network makes of one photo."""

    views: np.ndarray
    """(k, n) unit vectors. The first is of the photo as it is."""
    upturned: np.ndarray
    """(n,) of the face upside down. That keeps damage of any kind, and the network sees no identity in it."""
    length: float
    """Of the first view, before it was made a unit vector."""
    sharpness: float


def key_of(*learnt: str) -> str:
    """Stands for the `learnt` files' hashes, and for all that shapes a face before a matcher has it."""
    finders = [network.sha256 for network in (*store.REQUIRED, store.YUNET)]
    parts = (
        _REVISION,
        finders,
        occlusion.weights_sha256(),
        crops.layout(),
        _COARSE_EYE_PX,
        _SURE_BELIEF,
        learnt,
    )
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def sight(view: View, model: FaceModel) -> Sighting:
    if view.mask is not None and view.mask_source == "found" and isinstance(view.face, Window):
        view = replace(view, mask=without_frames(view.mask, view.face))
    photo = prepare(replace(view, use_keypoints=False))
    refuse_reconstruction(photo.is_reconstruction)
    return sighting_of(
        replace(photo, annotation=redetect_landmarks(photo.concealed, photo.annotation, model)), model
    )


def sighting_of(photo: Photo, model: FaceModel) -> Sighting:
    annotation, mask = photo.annotation, photo.annotation.mask
    detected = detected_points(photo.image, photo.face) if mask is None else None
    # In profile, and on a tiny face, the dense landmarks can fall beside the features.
    points = (
        detected if detected is not None and annotation.is_uncertain else crops.five_points(annotation.points)
    )
    window = crops.aligned_window(points)
    hidden = (
        window.cut(
            np.full(photo.image.shape[:2], 255, np.uint8) if mask is None else ~mask * np.uint8(255),
            crops.SIDE,
        )
        < 128
    )
    quality = ProbeQuality(
        crops.resolved_eye_pixels(photo.image, window),
        float(hidden[crops.EYES].mean()),
        float(hidden[crops.NOSE_AND_MOUTH].mean()),
        crops.frontality(points) < _TURNED_BELOW,
        quality_of(photo.image, photo.face, annotation, mask, model.shape).worst_grade,
    )
    other = None if detected is None else crops.aligned_window(detected)
    return Sighting(photo, window, other, quality)


def fitted(view: View, model: FaceModel) -> tuple[Sighting, Fit]:
    """For the matchers that work on the 3D fit."""
    sighting = sight(view, model)
    annotations = [sighting.photo.annotation]
    refuse_profiles(found := fit(annotations, model.shape), annotations)
    return sighting, found


def read_probe(sighting: Sighting, network: FaceNetwork, enhancer: UNet | None) -> Reading:
    """Three views: the original; its mirror image with the hidden area grey; and a third opinion.

    The third is unmirrored and grey where something is hidden, and otherwise aligned by the detector.
    Of a small, bare face the last two are enhanced.
    """
    photo, window = sighting.photo, sighting.window
    original, concealed = (window.cut(image, crops.SIDE) for image in (photo.image, photo.concealed))
    third = sighting.detectors_window.cut(photo.image, crops.SIDE) if sighting.detectors_window else concealed
    others = [concealed[:, ::-1], third]
    if enhancer and sighting.quality.condition in (Condition.SMALL, Condition.TINY):
        others = [enhanced(crop, enhancer) for crop in others]
    return read_crops(original, others, network)


def read_reference(crop: np.ndarray, network: FaceNetwork) -> Reading:
    """In the order of REFERENCE_VIEWS, so that a poor probe meets a reference as poor as itself."""
    mirrored = crop[:, ::-1]
    poor = [
        crops.greyed(mirrored, crops.EYES),
        crops.greyed(mirrored, crops.LOWER_FACE),
        crops.coarsened(mirrored, _COARSE_EYE_PX),
    ]
    return read_crops(crop, poor, network)


def read_crops(crop: np.ndarray, others: list[np.ndarray], network: FaceNetwork) -> Reading:
    embedding, middle = network.embedding(crop), (crops.SIDE - 1) / 2
    whole = Window(middle, middle, crops.SIDE)
    views = np.array([unit(embedding), *map(network, others)])
    return Reading(views, network(crop[::-1]), float(np.linalg.norm(embedding)), sharpness(crop, whole))


def reference_crop(view: View, model: FaceModel) -> np.ndarray:
    """A reference is mostly a plain portrait, which a glance settles. Anything else is read as a probe is."""
    view = view.with_sidecars()
    if view.face == 1 and view.mask is None and view.scribbles is None and view.points68 is None:
        picture, content = read_source(view.source, view.page)
        image = picture.pixels
        refuse_reconstruction(is_marked(content) or has_label(image))
        if picture.missing is None and (faces := find_plain_faces(image)):
            landmarks, confidence = glance(image, faces[0])
            if confidence > _SURE_BELIEF:
                view.report(picture, len(faces))
                return crops.aligned_window(crops.five_points(landmarks)).cut(image, crops.SIDE)
    sighting = sight(view, model)
    if why := sighting.quality.why_unsuitable:
        raise InputError(why)
    return sighting.window.cut(sighting.photo.concealed, crops.SIDE)


def refuse_reconstruction(is_reconstruction: bool) -> None:
    if is_reconstruction:
        raise InputError("This is a reconstruction, partly made of the average face. Use the original photo.")
