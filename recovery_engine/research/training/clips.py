"""Makes a far camera's clip of a training photo: a head that moves and turns, through a real codec."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.geometry.fields import blur, extend, resize
from recovery_engine.io.images import read_image
from recovery_engine.research.training.damage import as_bytes, at_face_size

_FACE_PX, _SCENE_PX = 100, 260
_SMALLEST_FACE_PX, _LARGEST_FACE_PX = 14, 48


def clip_of(photo: Path, rng: np.random.Generator) -> bytes:
    """An H.264 file of 8 to 30 frames, with about 5 to 20 pixels between the eyes."""
    if not (ffmpeg := shutil.which("ffmpeg")):
        raise InputError("Making training clips needs the program ffmpeg, with x264.")
    frames = np.array(list(_frames(_scene(photo), rng)))
    source = f"-f rawvideo -pix_fmt rgb24 -r 25 -s {frames.shape[2]}x{frames.shape[1]} -i -"
    codec = f"-threads 1 -c:v libx264 -pix_fmt yuv420p -crf {rng.integers(16, 33)} -bf {rng.choice([0, 3])}"
    command = [ffmpeg, *f"-v error {source} {codec} -f matroska -".split()]
    return subprocess.run(command, input=frames.tobytes(), capture_output=True, check=True).stdout


def _scene(photo: Path) -> np.ndarray:
    """The face in the middle. Beyond a tight crop, its colours go on smoothly."""
    image, face = at_face_size(read_image(photo), _FACE_PX)
    shift = np.array([[1, 0, _SCENE_PX / 2 - face.x], [0, 1, _SCENE_PX / 2 - face.y]])
    placed, known = (
        cv2.warpAffine(each.astype(np.float32), shift, (_SCENE_PX, _SCENE_PX), borderMode=border)
        for each, border in ((image, cv2.BORDER_REPLICATE), (np.ones(image.shape[:2]), cv2.BORDER_CONSTANT))
    )
    return extend(placed, known)


def _frames(scene: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    face_px = np.exp(rng.uniform(*np.log([_SMALLEST_FACE_PX, _LARGEST_FACE_PX])))
    side = 2 * round(face_px * _SCENE_PX / _FACE_PX / 2)
    offsets = (np.indices(scene.shape[:2])[::-1].transpose(1, 2, 0) - _SCENE_PX / 2).astype(np.float32)
    across, down = offsets.transpose(2, 0, 1) / _FACE_PX
    head = np.sqrt((1 - (across / 0.55) ** 2 - (down / 0.8) ** 2).clip(0))
    depth = _FACE_PX * blur(0.4 * head + 0.13 * np.exp(-((across / 0.1) ** 2) - (down / 0.16) ** 2), 3)
    drift, turn = rng.uniform(-18, 18, 2), np.radians(rng.normal(0, [9, 4]))
    roll, growth, bob, phase = (
        rng.normal(0, 0.04),
        rng.uniform(-0.1, 0.1),
        rng.uniform(0, 4),
        rng.uniform(0, 7),
    )
    softness, noise = rng.uniform(0.05, 0.7) * _FACE_PX / face_px, rng.uniform(1, 7)
    lit = (
        255
        * (scene / 255).clip(0) ** rng.uniform(0.8, 1.3)
        * rng.uniform(0.55, 1.05)
        * rng.uniform(0.9, 1.1, 3)
    )
    for time in np.linspace(-1, 1, rng.integers(8, 31)):
        cos, sin = np.cos(roll * time), np.sin(roll * time)
        moved = offsets - drift * time - [0, bob * np.sin(5 * time + phase)]
        moved = moved @ np.array([[cos, sin], [-sin, cos]]) / (1 + growth * time) + _SCENE_PX / 2
        turned = cv2.remap(depth, moved.astype(np.float32), None, cv2.INTER_LINEAR)[..., None] * turn * time
        places = (moved - turned).astype(np.float32)
        seen = cv2.remap(lit.astype(np.float32), places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        small = resize(blur(seen, softness * rng.uniform(0.8, 1.3)), side, side)
        yield as_bytes(small + rng.normal(0, noise, small.shape))
