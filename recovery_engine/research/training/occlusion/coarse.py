"""Learns the matchers' coarse occlusion network from bare faces with drawn occluders."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from recovery_engine.errors import InputError
from recovery_engine.geometry.fields import blur, resize
from recovery_engine.geometry.window import Window
from recovery_engine.io.folders import find_photos
from recovery_engine.model import schemes
from recovery_engine.occlusion import coarse
from recovery_engine.perception.landmarks import face_box
from recovery_engine.perception.unet import network_input
from recovery_engine.research.training.occluders import DRAWINGS, Canvas
from recovery_engine.research.training.progress import Progress
from recovery_engine.research.training.samples import landmarked
from recovery_engine.research.training.torch_networks import UNet

N_STEPS, _BATCH = 3000, 32
_STORED_SIDE, _STORED_MARGIN = 160, 1.9

Face = tuple[np.ndarray, np.ndarray]


def learn_coarse_occlusion(folders: Sequence[Path], out: Path, progress: Progress) -> None:
    rng = np.random.default_rng(0)
    crops = [
        _stored(*face) for face in landmarked([p for folder in folders for p in find_photos(folder)], rng)
    ]
    if not crops:
        raise InputError("The folders hold no photo of a face.")
    torch.manual_seed(0)
    learner = UNet(1)

    def loss() -> torch.Tensor:
        batch = zip(*(example(crops, rng) for _ in range(_BATCH)), strict=True)
        pixels, hidden, weight = (torch.from_numpy(np.array(part, np.float32)) for part in batch)
        return functional.binary_cross_entropy_with_logits(learner(pixels)[:, 0], hidden, weight)

    learner.descend(loss, N_STEPS, 6e-3, "Learning occlusion", progress)
    learner.save(out)


def _stored(image: np.ndarray, points: np.ndarray) -> Face:
    box = face_box(points)
    window = replace(box, size=box.size * _STORED_MARGIN)
    return window.cut(image, _STORED_SIDE, cv2.BORDER_REPLICATE), window.from_photo(
        points
    ) * _STORED_SIDE - 0.5


def example(crops: Sequence[Face], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The network's input, the hidden share of each pixel, and how sure that label is."""
    crop, points = crops[int(rng.integers(len(crops)))]
    x, y = _STORED_SIDE / 2 + rng.normal(0, 3.5, 2)
    size = _STORED_SIDE / _STORED_MARGIN * coarse.MARGIN * rng.uniform(0.86, 1.12)
    window = Window(x, y, size, rng.normal(0, 5))
    other, corner = crops[int(rng.integers(len(crops)))][0], rng.integers(_STORED_SIDE - 36)
    cloth = resize(
        (other[-36:, corner : corner + 36] if rng.random() < 0.6 else other[corner : corner + 36, :36]),
        coarse.CROP,
        coarse.CROP,
    )
    picture = window.cut(crop, coarse.CROP).astype(np.float32)
    canvas = Canvas(picture, window.from_photo(points) * coarse.CROP - 0.5, cloth.astype(np.float32), rng)
    face, doubt = canvas.shape(canvas.points[schemes.OUTLINE]), _perhaps_hidden_already(canvas)
    for draw, chance in DRAWINGS:
        if rng.random() < chance:
            draw(canvas)
    weight = np.maximum(face * np.maximum(canvas.hidden, 1 - doubt), 0.3 * canvas.hidden) + 0.02
    flip = np.s_[:, :: rng.choice([-1, 1])]
    labels = (resize(values, coarse.CROP // 2, coarse.CROP // 2)[flip] for values in (canvas.hidden, weight))
    return network_input(_photographed(canvas.picture, rng)[flip]), next(labels), next(labels)


def _perhaps_hidden_already(canvas: Canvas) -> np.ndarray:
    """Some training faces have real sunglasses or a real fringe, which must not be taught as skin."""
    darkness = blur(canvas.picture.mean(2), 1.5) / (canvas.skin.mean() + 1)
    columns, rows = canvas.points[[230, 450, 23, 253, 27, 257]].clip(0, canvas.side - 1).astype(int).T
    eyes = np.abs(canvas.rows - rows.mean()) < 0.5 * canvas.unit
    forehead = canvas.rows < canvas.points[[105, 334], 1].mean() - 0.08 * canvas.unit
    return (eyes & (np.median(darkness[rows, columns]) < 0.42)) | (forehead & (darkness < 0.6))


def _photographed(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Under some white balance and exposure, at some resolution, as a JPEG."""
    picture = (
        255
        * (picture.clip(0, 255) / 255) ** rng.lognormal(0, 0.2)
        * rng.lognormal(rng.normal(-0.05, 0.15), 0.05, 3)
    )
    if rng.random() < 0.05:
        picture = picture.mean(2, keepdims=True).repeat(3, 2)
    side = coarse.CROP if rng.random() < 0.55 else int(rng.integers(22, coarse.CROP))
    small = resize(blur(picture, rng.uniform(0.2, 0.8)), side, side)
    small += rng.uniform(0, 3) * rng.standard_normal((side, side, 1))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 100))]
    decoded = cv2.imdecode(
        cv2.imencode(".jpg", small.clip(0, 255).astype(np.uint8), quality)[1], cv2.IMREAD_COLOR
    )
    return cv2.resize(np.asarray(decoded), (coarse.CROP, coarse.CROP), interpolation=cv2.INTER_CUBIC)
