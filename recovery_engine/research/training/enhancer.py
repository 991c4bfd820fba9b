"""Learns to redraw a coarse crop so that SFace reads it as it would read the sharp one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from recovery_engine.errors import InputError
from recovery_engine.io.folders import find_photos
from recovery_engine.matching.enhancer import LEVELS
from recovery_engine.perception import crops, store, unet
from recovery_engine.perception.face_network import required_network
from recovery_engine.research.training.degradations import sensed
from recovery_engine.research.training.progress import Progress
from recovery_engine.research.training.samples import landmarked
from recovery_engine.research.training.torch_networks import UNet, frozen_sface

# Pixels come first, as a step through SFace costs five times as much. Alone, they make matching worse.
_PIXEL_STEPS, _IDENTITY_STEPS, _BATCH = 4000, 4400, 8
_STORED_SIDE, _MARGIN = 168, 1.5
_EYE_PX = 6, 16


@dataclass(frozen=True)
class Face:
    picture: np.ndarray
    points: np.ndarray
    """(5, 2) in the picture."""
    template: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray, landmarks: np.ndarray) -> "Face":
        points, network = crops.five_points(landmarks), required_network()
        window = crops.aligned_window(points)
        crop, wide = window.cut(image, crops.SIDE), replace(window, size=_MARGIN * window.size)
        return cls(
            wide.cut(image, _STORED_SIDE, cv2.BORDER_REPLICATE),
            wide.from_photo(points) * _STORED_SIDE - 0.5,
            network(crop) + network(crop[:, ::-1]),
        )


def learn_enhancer(folders: Sequence[Path], out: Path, progress: Progress) -> None:
    rng = np.random.default_rng(0)
    photos = [photo for folder in folders for photo in find_photos(folder)]
    if not (faces := [Face.of(*each) for each in landmarked(photos, rng)]):
        raise InputError("The folders hold no photo of a face.")
    torch.manual_seed(0)
    network, sface = UNet(12), frozen_sface(store.require(store.SFACE)).bfloat16()
    typical = torch.from_numpy(np.mean([face.template for face in faces], 0) / 2)

    def redrawn() -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        batch = zip(*(_example(faces[rng.integers(len(faces))], rng) for _ in range(_BATCH)), strict=True)
        given, coarse, sharp, template = (torch.from_numpy(np.array(part, np.float32)) for part in batch)
        return coarse + LEVELS * functional.pixel_shuffle(network(given), 2), sharp, template

    def pixel_loss() -> torch.Tensor:
        return functional.l1_loss(*redrawn()[:2]) / LEVELS

    def identity_loss() -> torch.Tensor:
        picture, _, template = redrawn()
        read = sface(picture.clip(0, 255).bfloat16().contiguous(memory_format=torch.channels_last)).flatten(1)
        read, template = (functional.normalize(each.float()) - typical for each in (read, template))
        return 1 - functional.cosine_similarity(read, template).mean()

    torch.nn.init.zeros_(network.last.weight)
    network.descend(pixel_loss, _PIXEL_STEPS, 5e-3, "Learning pixels", progress)
    network.descend(identity_loss, _IDENTITY_STEPS, 2e-3, "Learning identity", progress)
    network.save(out)


def _example(face: Face, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The network's input, the coarse and the sharp crop as (3, side, side), and the template."""
    window = crops.aligned_window(face.points)
    turned = replace(window, size=window.size * _MARGIN, roll=rng.normal(0, 7))
    picture = turned.cut(face.picture, _STORED_SIDE, cv2.BORDER_REPLICATE)
    eye_px = np.exp(rng.uniform(*np.log(_EYE_PX)))
    side = round(_STORED_SIDE * eye_px / crops.eye_pixels(window))
    # Landmarks stray by about a third of a coarse pixel.
    points = turned.from_photo(face.points) + rng.normal(0, 0.3 / side, (5, 2))
    flip = np.s_[:, :: rng.choice([-1, 1])]
    coarse, sharp = (
        crops.aligned_window(points * len(each) - 0.5).cut(each, crops.SIDE)[flip]
        for each in (sensed(picture.astype(np.float32), side, rng), picture)
    )
    sharp = sharp * (coarse.mean() / max(sharp.mean(), 1))
    return unet.network_input(coarse), coarse.transpose(2, 0, 1), sharp.transpose(2, 0, 1), face.template
