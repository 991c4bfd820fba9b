"""Two rounds: renders and MediaPipe's faces first, then also the turned faces that it can label itself."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from recovery_engine.errors import InputError
from recovery_engine.fitting.optimiser import fit
from recovery_engine.fitting.terms.keypoints import KeypointTerm
from recovery_engine.geometry.fields import resize
from recovery_engine.geometry.window import Window
from recovery_engine.io.folders import find_photos
from recovery_engine.io.images import read_image
from recovery_engine.model.face_model import default_model
from recovery_engine.perception import keypoints
from recovery_engine.perception.annotation import annotate
from recovery_engine.perception.detection import find_plain_faces
from recovery_engine.research.training.keypoints.augmentation import Crop, crop_of
from recovery_engine.research.training.keypoints.examples import Example, Puppet
from recovery_engine.research.training.keypoints.labels import Labeller, Skin
from recovery_engine.research.training.keypoints.network import KeypointNetwork
from recovery_engine.research.training.keypoints.rig import Rig
from recovery_engine.research.training.keypoints.scenes import grafted, render_example, whole_skin
from recovery_engine.research.training.progress import Progress

STEPS, RATES = (2000, 5200), (2.5e-3, 1.8e-3)
_N_FRONTAL, _FRONTAL_YAW, _TURNED_YAW = 2000, 52.0, 45.0
# A label is kept if the network was sure of it and the fit could follow it.
_SURE_MM, _LARGEST_RESIDUAL = 4.8, 0.85
_SHARP_PX_PER_MM = 0.6
# In a batch. Each render is used about four times.
_N_RENDERS, _N_TURNED, _N_OTHER, _N_NEW, _POOL = 17, 8, 7, 4, 1500

Item = TypeVar("Item")


@dataclass
class Material:
    """What real photos give."""

    frontal: list[Example] = field(default_factory=list)
    turned: list[Example] = field(default_factory=list)
    skins: list[Skin] = field(default_factory=list)
    whole_skins: list[Skin] = field(default_factory=list)
    """Of people who were photographed from all sides."""
    backdrops: list[np.ndarray] = field(default_factory=list)


def learn_keypoints(
    rig: Rig,
    folders: Sequence[Path],
    people: Path,
    out: Path,
    progress: Progress,
    steps: Sequence[int] = STEPS,
) -> None:
    """Each folder in `people` holds one person, with names that start with "neutral" from all sides."""
    rng, puppet, material = np.random.default_rng(0), Puppet(rig), Material()
    torch.manual_seed(0)
    photos = [photo for folder in (*folders, people) for photo in find_photos(folder)]
    network, labeller = KeypointNetwork(len(rig.keypoint_mirror)), Labeller(puppet)
    network.load_pretrained()
    label_frontal(
        [photos[index] for index in rng.permutation(len(photos))[:_N_FRONTAL]], labeller, material, rng
    )
    if not material.skins:
        raise InputError("Learning keypoints needs some sharp, frontal photos, and found none.")
    network.descend(batches(puppet, material, rng), steps[0], RATES[0], progress)
    network.save(out)
    keypoints.use_network(out)
    label_people(find_photos(people), labeller, material)
    label_turned([photo for photo in photos if not photo.is_relative_to(people)], labeller, material)
    network.descend(batches(puppet, material, rng), steps[1], RATES[1], progress)
    network.save(out)


def label_frontal(
    paths: Sequence[Path], labeller: Labeller, material: Material, rng: np.random.Generator
) -> None:
    for image in map(read_image, paths):
        side = min(image.shape[:2]) // 3
        corner = np.rot90(image, int(rng.integers(4)))[:side, :side].copy()
        material.backdrops.append(resize(corner, keypoints.CROP, keypoints.CROP))
        for annotation in (annotate(image, box) for box in find_plain_faces(image)[:1]):
            with contextlib.suppress(InputError):
                fitted = fit([annotation], default_model().shape)
                camera = fitted.views[0].camera
                if annotation.confidence >= 0.9 and abs(camera.yaw) <= _FRONTAL_YAW:
                    example, skin = labeller(image, annotation, fitted.identity, fitted.views[0])
                    material.frontal.append(example)
                    material.skins += [whole_skin([skin], labeller.puppet)] * (
                        camera.scale > _SHARP_PX_PER_MM
                    )


def label_people(paths: Sequence[Path], labeller: Labeller, material: Material) -> None:
    """One fit to all views of a person, so that the front says who it is and the outline where."""
    people = defaultdict(list)
    for path in paths:
        if path.name.startswith("neutral"):
            people[path.parent].append(read_image(path))
    for images in people.values():
        annotations = [annotate(image, _box_in(image), use_keypoints=True) for image in images]
        sure = [
            (image, each) for image, each in zip(images, annotations, strict=True) if each.confidence > 0.5
        ]
        with contextlib.suppress(InputError):
            fitted = fit([each for _, each in sure], default_model().shape)
            labels = [
                labeller(*pair, fitted.identity, view) for pair, view in zip(sure, fitted.views, strict=True)
            ]
            for example, _ in labels:
                (material.turned if abs(example.yaw) > _FRONTAL_YAW else material.frontal).append(example)
            material.whole_skins.append(whole_skin([skin for _, skin in labels], labeller.puppet))


def label_turned(paths: Sequence[Path], labeller: Labeller, material: Material) -> None:
    shape = default_model().shape
    for image in map(read_image, paths):
        glimpse = keypoints.look(image, _frame_of(image, 1.2))
        if abs(glimpse.camera.yaw) < _TURNED_YAW - 10:
            continue
        annotation = annotate(image, _box_in(image), use_keypoints=True)
        assert annotation.keypoints
        if not annotation.keypoints.show_a_face or annotation.keypoints.sigma_mm > _SURE_MM:
            continue
        with contextlib.suppress(InputError):
            fitted = fit([annotation], shape)
            view = fitted.views[0]
            residual = KeypointTerm(annotation.keypoints, shape.head.keypoints).residual(
                fitted.identity, view
            )
            if abs(view.camera.yaw) > _TURNED_YAW and residual < _LARGEST_RESIDUAL:
                example, skin = labeller(image, annotation, fitted.identity, view)
                material.turned.append(example)
                material.skins.append(whole_skin([skin], labeller.puppet))


def batches(puppet: Puppet, material: Material, rng: np.random.Generator) -> Iterator[list[Crop]]:
    def any_of(items: Sequence[Item]) -> Item:
        return items[int(rng.integers(len(items)))]

    face = puppet.parts["narrow_face"]
    skins = [skin for skin in material.skins if skin.seen[face].mean(dtype=float) > 0.4] or material.skins

    def renders() -> Iterator[Example]:
        while True:
            skin = any_of(skins)
            if material.whole_skins and rng.random() < 0.7:
                donor = any_of(material.whole_skins)
                skin = donor if rng.random() < 0.15 else grafted(skin, donor, puppet)
            yield render_example(puppet, skin, rng)

    new = renders()
    pool = list(itertools.islice(new, 8 * _N_RENDERS))
    while True:
        pool = [*pool, *itertools.islice(new, _N_NEW)][-_POOL:]
        sources = [pool] * _N_RENDERS + [material.turned or pool] * _N_TURNED + [material.frontal] * _N_OTHER
        yield [crop_of(any_of(each), material.backdrops, puppet.rig.keypoint_mirror, rng) for each in sources]


def _box_in(image: np.ndarray) -> Window:
    """Training photos are of one head, so where no face is plain it is sought in the middle."""
    return next(iter(find_plain_faces(image)), _frame_of(image, 0.8 if max(image.shape) < 300 else 0.5))


def _frame_of(image: np.ndarray, share: float) -> Window:
    return Window(image.shape[1] / 2, image.shape[0] / 2, share * min(image.shape[:2]))
