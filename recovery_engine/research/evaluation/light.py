"""Whether taking the light off makes photos of one person more alike, and not those of different people."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.io.folders import find_photos
from recovery_engine.pipeline.stages import recover_photos
from recovery_engine.research.evaluation.report import Report
from recovery_engine.research.evaluation.trial import N_SHOWN, TILE, Trial, face_tile, luma, on_grid


def light(trial: Trial) -> Report:
    """A folder for each person. Spread is the variance of luma on the grid, after gain and offset."""
    report, people, seen = Report(), defaultdict(list), []
    photos = find_photos(trial.folder)[: trial.limit]
    for index, path in enumerate(trial.each("photos", photos)):
        if even := trial.recover(path, even_light=True):
            plain = recover_photos(even.photos, replace(even.settings, even_light=False), trial.model)
            people[path.parent].append([luma(on_grid(result)) for result in (plain, even)])
            seen.append(plain.observations[0].seen > 0.5)
            if index % max(len(photos) // N_SHOWN, 1) == 0:
                report.strips.append([face_tile(even), plain.render(side=TILE), even.render(side=TILE)])
    if len(people) < 2 or len(seen) == len(people):
        raise InputError("This needs two people or more, each in a folder with several photos.")
    common = np.mean(seen, axis=0) > 0.5
    faces = [_standardised(np.array(own)[..., common]) for own in people.values()]
    within = np.mean([own.var(0).mean(-1) for own in faces], axis=0)
    between = np.var([own.mean(0) for own in faces], axis=0).mean(-1)
    for name, own, other in zip(("as lit", "evenly lit"), within, between, strict=True):
        report.rows.append(
            {
                "texture": name,
                "photos": len(seen),
                "failed": len(photos) - len(seen),
                "within": float(own),
                "between": float(other),
                "variance_ratio": float(own / other),
                "rms_ratio": float(np.sqrt(own / other)),
            }
        )
    return report


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(-1, keepdims=True)) / (values.std(-1, keepdims=True) + 1e-6)
