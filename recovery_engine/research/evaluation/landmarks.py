"""The annotator's three-point start against the London set's points, with and without each finder."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.fitting.framing import THREE_POINTS
from recovery_engine.geometry.fields import resize
from recovery_engine.inputs import View
from recovery_engine.io.images import read_image
from recovery_engine.perception.detection import Detection
from recovery_engine.perception.landmarks import box_around
from recovery_engine.pipeline.annotation_aids import refit_landmarks, start_from_marks
from recovery_engine.research.evaluation.report import Report, interval
from recovery_engine.research.evaluation.trial import Trial
from recovery_engine.research.training.finders import CLICK_SPREAD

_SUFFIX = ".points189.txt"
# Points that both schemes have, as iBUG's number and London's: of the brows, eyes, nose and lips.
_MEASURED = {
    17: 71, 21: 76, 22: 77, 26: 82, 39: 22, 42: 23, 33: 55,
    48: 87, 50: 89, 51: 90, 52: 91, 54: 93, 57: 106, 62: 96, 66: 101,
}  # fmt: skip
_CLICKED, _PUPILS, _FACE = [18, 27, 129], [0, 1], np.r_[:115, 125:145]

Harm = Callable[[np.ndarray, np.random.Generator], np.ndarray]
# Each with the pixels between the eyes. A start by hand is for the faces that the detector misses.
_CONDITIONS: dict[str, tuple[float, Harm]] = {
    "clear": (60, lambda photo, rng: photo),
    "8 px": (8, lambda photo, rng: rng.normal(photo, 4)),
    "5 px": (5, lambda photo, rng: rng.normal(photo, 4)),
    "dark": (30, lambda photo, rng: rng.normal(0.06 * photo, 2)),
    "noisy": (30, lambda photo, rng: rng.normal(photo, 70)),
    "faint": (30, lambda photo, rng: rng.normal(170 + 0.08 * photo, 2)),
}


def landmarks(trial: Trial) -> Report:
    """The mean error, in percent of the distance between the pupils, of points that were not clicked."""
    errors, rng = defaultdict(list), np.random.default_rng(0)
    for path in trial.each("files of 189 points", sorted(trial.folder.rglob(f"*{_SUFFIX}"))):
        try:
            truth = np.loadtxt(path).reshape(189, 2)
        except ValueError as error:
            raise InputError(f"{path} does not hold 189 points, one a line.") from error
        image = read_image(path.with_name(path.name.removesuffix(_SUFFIX) + ".jpg"))
        for condition, (eye_px, harm) in _CONDITIONS.items():
            size = np.round(np.multiply(image.shape[1::-1], eye_px / _eye_distance(truth))).astype(int)
            photo = harm(resize(image, *size.tolist()), rng).clip(0, 255).astype(np.uint8)
            is_lost, own = _errors(photo, (truth + 0.5) * size / image.shape[1::-1] - 0.5, trial, rng)
            errors[condition, "sees no face" if is_lost else "sees a face"].append(own)
    report = Report()
    for (condition, network), measured in sorted(errors.items(), key=lambda each: each[0][::-1]):
        means = {name: float(np.mean([each[name] for each in measured])) for name in measured[0]}
        gain = "{:.2f} to {:.2f}".format(*interval([each["start"] - each["used"] for each in measured]))
        report.rows.append(
            {"network": network, "photo": condition, "faces": len(measured), **means, "gain": gain}
        )
    return report


def _errors(
    photo: np.ndarray, truth: np.ndarray, trial: Trial, rng: np.random.Generator
) -> tuple[bool, dict[str, float]]:
    points, box, unit = np.zeros((68, 2)), box_around(truth[_FACE], 0), _eye_distance(truth)
    points[THREE_POINTS] = rng.normal(truth[_CLICKED], CLICK_SPREAD * unit)
    view = View(
        photo,
        Detection(box.x, box.y, box.size),
        None,
        None,
        points,
        placed=np.isin(np.arange(68), THREE_POINTS),
    )
    start = start_from_marks(view, trial.model)
    found = {
        "start": start.points,
        "appearance_model": start.by_appearance(),
        "pictorial_structure": start.by_parts(),
        "used": refit_landmarks(view, trial.model),
    }
    wanted = truth[list(_MEASURED.values())]
    return start.is_lost, {
        name: float(100 * np.linalg.norm(own[list(_MEASURED)] - wanted, axis=1).mean() / unit)
        for name, own in found.items()
    }


def _eye_distance(truth: np.ndarray) -> float:
    return float(np.linalg.norm(np.subtract(*truth[_PUPILS])))
