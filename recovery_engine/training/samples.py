"""Training faces, kept on disk a file each: memory stays flat, and a stopped run goes on where it was."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.fitting.landmarks import fit
from recovery_engine.model import colour
from recovery_engine.model.shape import ShapeModel
from recovery_engine.model.template import N_LEVELS, Template
from recovery_engine.perception.annotation import annotate
from recovery_engine.pipeline import Photo, choose_face
from recovery_engine.representation.observation import observe

_STEEPEST_YAW = 60
# An unseen entry holds a smooth guess at this weight, which keeps the rarely seen rim of the model calm.
_GUESS_WEIGHT = 0.15


def sample_file(photo: Photo, folder: Path) -> Path:
    digest = hashlib.sha256(photo.sha256.encode())
    for extra in (photo.mask, photo.points68):
        digest.update(b"" if extra is None else extra.tobytes())
    return folder / f"{digest.hexdigest()}.npz"


def measure(photo: Photo, shape: ShapeModel) -> np.ndarray:
    """(2, d): the face's colours and their weights."""
    annotation = annotate(photo.image, choose_face(photo, 1)[0], photo.mask, photo.points68)
    fitted, template = fit([annotation], shape), shape.template
    if abs(fitted.views[0].camera.yaw) > _STEEPEST_YAW:
        raise InputError(f"The face is turned by more than {_STEEPEST_YAW} degrees.")
    if annotation.belief < 0.5 and photo.points68 is None:
        raise InputError("Its landmarks are uncertain.")
    view = observe(photo.image, annotation, fitted, shape)
    if view.level < N_LEVELS:
        raise InputError("The face is too small to learn from: it needs over 24 pixels between the eyes.")
    values = template.extend(view.colour, view.seen)
    weights = np.maximum(view.colour_weight, _GUESS_WEIGHT * view.colour_weight.any(0))
    return np.stack([colour.pack(values, template), colour.pack(weights, template, 1)])


def save(path: Path, **arrays: np.ndarray) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    partial.replace(path)


@dataclass(frozen=True)
class Samples:
    files: Sequence[Path]
    shares: np.ndarray
    """How often each is drawn. They sum to 1."""
    template: Template

    def mean(self) -> np.ndarray:
        total, weight = 0.0, 1e-12
        for file, share in zip(self.files, self.shares, strict=True):
            m, w = _load(file)
            total, weight = total + share * w * w * m, weight + share * w * w
        mirror = colour.mirror_order(self.template)
        total, weight = np.asarray(total), np.asarray(weight)
        return ((total + total[mirror]) / (weight + weight[mirror])).astype(np.float32)

    def batches(self, mean: np.ndarray, size: int, seeds: range) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Centred faces and their weights, half of them mirrored. One batch for each seed."""
        mirror = colour.mirror_order(self.template)
        for seed in seeds:
            drawn = np.random.default_rng(seed).choice(len(self.files), size, p=self.shares)
            batch = np.stack([_load(self.files[index]) for index in drawn], axis=1)
            batch[:, ::2] = batch[:, ::2].take(mirror, axis=2)
            yield batch[0] - mean, batch[1]


def _load(path: Path) -> np.ndarray:
    with np.load(path) as file:
        return file["sample"].astype(np.float32)
