"""The recovery benchmark: restored photos against the clean ones, beside inpainting and enlargement."""

from pathlib import Path

import cv2
import numpy as np

from recovery_engine.errors import InputError, NoFaceError
from recovery_engine.inputs import View, prepare
from recovery_engine.io.folders import find_photos
from recovery_engine.io.images import read_image
from recovery_engine.io.sidecars import mask_beside
from recovery_engine.model import schemes
from recovery_engine.research.evaluation.report import Plot, Report, interval
from recovery_engine.research.evaluation.trial import TILE, Trial, face_tile, psnr

_N_PROBES, _N_SHOWN = 100, 6
_TELEA_RADIUS = 5


def restoration(trial: Trial) -> Report:
    """Each folder whose photos have twins in `clean` is a set. A failure scores as the photo itself."""
    clean = trial.folder / "clean"
    if not clean.is_dir():
        raise InputError(f"{trial.folder} has no folder named 'clean' to compare with.")
    report, regions = Report(plot=Plot("set", ("psnr_db", "peer_db"))), dict[Path, np.ndarray | None]()
    for folder in sorted(path for path in trial.folder.iterdir() if path.is_dir() and path != clean):
        pairs = [
            (path, twin)
            for path in find_photos(folder)
            if (twin := clean / path.relative_to(folder)).exists()
        ]
        scores, n_failed = [], 0
        for path, twin in trial.each(f"photos of {folder.name}", pairs, _N_PROBES) if pairs else ():
            truth = read_image(twin)
            if twin not in regions:
                regions[twin] = _face_region(truth)
            result, (plain, peer, hidden) = trial.recover(path), _baselines(path, truth)
            region = regions[twin] if hidden is None or regions[twin] is None else regions[twin] & hidden
            if region is None or not region.any():
                continue
            restored = _at_size_of(truth, result.restored()) if result else plain
            scores.append((psnr(restored, truth, region), psnr(peer, truth, region)))
            n_failed += result is None
            if result and len(scores) <= _N_SHOWN:
                tiles = [face_tile(result, picture) for picture in (plain, peer, restored, truth)]
                report.strips.append([*tiles, result.render(side=TILE)])
        if scores:
            ours, peers = np.array(scores).T
            low, high = interval(ours - peers)
            report.rows.append(
                {
                    "set": folder.name,
                    "photos": len(scores),
                    "failed": n_failed,
                    "psnr_db": ours.mean(),
                    "peer_db": peers.mean(),
                    "gain_db": (ours - peers).mean(),
                    "gain_low": low,
                    "gain_high": high,
                }
            )
    if not report.rows:
        raise InputError("No folder beside 'clean' holds degraded photos with the same paths as in it.")
    return report


def _baselines(path: Path, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """At the clean photo's size: the probe enlarged, the same after Telea's inpainting, and its mask."""
    image, mask = read_image(path), mask_beside(path)
    plain = _at_size_of(truth, image)
    if mask is None or mask.shape != image.shape[:2]:
        return plain, plain, None
    grown = cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8))
    inpainted = cv2.inpaint(image, grown, _TELEA_RADIUS, cv2.INPAINT_TELEA)
    return plain, _at_size_of(truth, inpainted), _at_size_of(truth, mask.astype(np.float32)) > 0.5


def _at_size_of(truth: np.ndarray, picture: np.ndarray) -> np.ndarray:
    method = cv2.INTER_AREA if len(picture) > len(truth) else cv2.INTER_CUBIC
    return cv2.resize(picture, truth.shape[1::-1], interpolation=method)


def _face_region(image: np.ndarray) -> np.ndarray | None:
    """An ellipse over the face, measured from between the eyes in eye-to-mouth lengths."""
    try:
        points = prepare(View(image), look_for_occlusion=False).annotation.points
    except NoFaceError:
        return None
    right, left = schemes.eye_centres(points) @ [1, 1j]
    eyes, mouth = (right + left) / 2, points[schemes.IBUG[[48, 54]]].mean(0) @ [1, 1j]
    rows, columns = np.indices(image.shape[:2])
    place = (columns + 1j * rows - eyes) / ((left - right) / abs(left - right) * abs(mouth - eyes))
    return (place.real / 0.8) ** 2 + ((place.imag - 0.45) / 0.95) ** 2 < 1
