"""How recovery decays as a good photo is made worse, one degradation at a time."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.inputs import Photo, View, prepare
from recovery_engine.io.folders import find_photos
from recovery_engine.model import schemes
from recovery_engine.pipeline.result import Result
from recovery_engine.pipeline.stages import recover_photos
from recovery_engine.research.evaluation.report import Plot, Report
from recovery_engine.research.evaluation.trial import TILE, Trial, face_tile, on_grid, psnr
from recovery_engine.settings import Pose

_N_PHOTOS = 20


def with_landmark_noise(clean: Result, percent: float, rng: np.random.Generator) -> Photo:
    photo = clean.photos[0]
    points = photo.annotation.points[schemes.IBUG]
    noise = rng.normal(0, percent / 100 * schemes.eye_distance(photo.annotation.points), points.shape)
    return prepare(View(photo.image, photo.face, points68=points + noise), look_for_occlusion=False)


def with_pose_noise(clean: Result, degrees: float, rng: np.random.Generator) -> Photo:
    photo, camera = clean.photos[0], clean.fit.views[0].camera
    yaw, pitch = np.clip(rng.normal([camera.yaw, camera.pitch], degrees), -60, 60).tolist()
    return replace(photo, annotation=replace(photo.annotation, pose=Pose(yaw, pitch)))


def with_occlusion(clean: Result, percent: float, rng: np.random.Generator) -> Photo:
    """A square, at a random place, over so much of what is seen of the face."""
    photo, sight = clean.photos[0], clean.observations[0].sight
    pixels = sight.projected[sight.seen > 0.5, :2]
    centre = pixels[rng.integers(len(pixels))]
    reach = np.percentile(np.abs(pixels - centre).max(1), percent)
    rows, columns = np.ogrid[: photo.image.shape[0], : photo.image.shape[1]]
    mask = (np.abs(columns - centre[0]) <= reach) & (np.abs(rows - centre[1]) <= reach)
    return prepare(View(photo.concealed * ~mask[..., None], photo.face, mask))


def with_eye_distance(clean: Result, pixels: float, rng: np.random.Generator) -> Photo:
    photo = clean.photos[0]
    zoom = min(pixels / schemes.eye_distance(photo.annotation.points), 1)
    small = cv2.resize(photo.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return prepare(View(rng.normal(small, 2).clip(0, 255).astype(np.uint8)))


SWEEPS: dict[str, tuple[Callable[[Result, float, np.random.Generator], Photo], tuple[int, ...]]] = {
    "landmark noise, % of eye distance": (with_landmark_noise, (1, 2, 5, 10)),
    "pose noise, degrees": (with_pose_noise, (2, 5, 10, 15)),
    "occlusion, % of face": (with_occlusion, (5, 10, 20, 30, 40, 50)),
    "eye distance, px": (with_eye_distance, (12, 10, 8, 6, 4)),
}


def sweeps(trial: Trial) -> Report:
    """Texture and shape against those from the untouched photo, over the part that it shows."""
    folder = trial.folder / "clean" if (trial.folder / "clean").is_dir() else trial.folder
    scores: dict[tuple[str, int], list[tuple[float, float]]] = {
        (name, amount): [] for name, (_, amounts) in SWEEPS.items() for amount in amounts
    }
    report, rng, n_photos = Report(plot=Plot("amount", ("texture_db",), "sweep")), np.random.default_rng(0), 0
    for path in trial.each("photos to degrade", find_photos(folder), _N_PHOTOS):
        if not (clean := trial.recover(path, find_occlusion=False)):
            continue
        n_photos += 1
        seen = clean.observations[0].seen
        for (name, amount), measured in scores.items():
            with contextlib.suppress(InputError):
                result = recover_photos([SWEEPS[name][0](clean, amount, rng)], trial.settings, trial.model)
                gaps = ((result.recovery.vertices - clean.recovery.vertices) ** 2).sum(1)
                measured.append(
                    (psnr(on_grid(result), on_grid(clean), seen), np.sqrt(np.average(gaps, weights=seen)))
                )
                if n_photos <= 2:
                    report.strips.append([face_tile(result), result.render(side=TILE)])
    trial.some(range(n_photos))
    for (name, amount), measured in scores.items():
        texture, shape = np.mean(measured, axis=0) if measured else (np.nan, np.nan)
        report.rows.append(
            {
                "sweep": name,
                "amount": amount,
                "failed": n_photos - len(measured),
                "texture_db": texture,
                "shape_mm": shape,
            }
        )
    return report
