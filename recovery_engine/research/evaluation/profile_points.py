"""Profiles in the wild, as the CFP set has them: are the points right, and is the person still known?"""

import contextlib
from pathlib import Path

import numpy as np

from recovery_engine.errors import NoFaceError
from recovery_engine.inputs import Source, View
from recovery_engine.pipeline.result import Result
from recovery_engine.research.evaluation.report import Report
from recovery_engine.research.evaluation.stock import stock_template
from recovery_engine.research.evaluation.trial import N_SHOWN, TILE, Trial, face_tile

_CFP = [8, 12, 18, 21, 22, 25, 26, 28]
# The same among iBUG's, of a face that shows its right side and of one that shows its left.
_RIGHT, _LEFT = [8, 36, 27, 30, 33, 48, 51, 57], [8, 45, 27, 30, 33, 54, 51, 57]
_NEAR, _FAR = 0.06, 0.12


def profile_points(trial: Trial) -> Report:
    """A folder for each person, with frontal_01.jpg, and profile_*.jpg beside their 30 points."""
    fronts = sorted(trial.folder.glob("*/frontal_01.jpg"))
    gallery = {path.parent: template for path in fronts if (template := _template(path)) is not None}

    def is_known(source: Source, person: Path) -> bool:
        probe = _template(source)
        return (
            probe is not None and max(gallery, key=lambda each: gallery[each] @ probe, default=None) == person
        )

    report, rows = Report(), []
    for path in trial.each("profiles with 30 points", sorted(trial.folder.glob("*/profile_*.jpg"))):
        result = trial.recover(path)
        error = _error(result, path) if result else np.inf
        is_good = bool(result and not result.doubts)
        from_front = bool(result and is_known(result.render(), path.parent))
        rows.append((error, result is None, is_good, is_known(path, path.parent), from_front))
        if result and len(report.strips) < N_SHOWN:
            report.strips.append([face_tile(result), *(result.render(yaw, side=TILE) for yaw in (0, 45, 90))])
    errors, refused, good, from_photo, from_frontal = np.array(rows).T
    report.rows.append(
        {
            "profiles": len(rows),
            "refused": int(refused.sum()),
            "median_error_percent": 100 * float(np.median(errors)),
            "percent_within_6": 100 * float(np.mean(errors < _NEAR)),
            "percent_within_12": 100 * float(np.mean(errors <= _FAR)),
            "percent_good": 100 * float(good.mean()),
            "percent_over_12_and_good": 100 * float(np.mean((errors > _FAR) * good)),
            "known_from_photo": int(from_photo.sum()),
            "known_from_frontal": int(from_frontal.sum()),
        }
    )
    return report


def _error(result: Result, path: Path) -> float:
    """The mean distance, over that from the root of the nose to the chin."""
    truth = np.loadtxt(path.with_suffix(".points30.txt"), delimiter=",")
    near = _RIGHT if result.fit.views[0].camera.yaw > 0 else _LEFT
    found = result.landmarks()[result.model.topology.landmark_set.ibug[near]]
    return float(np.linalg.norm(found - truth[_CFP], axis=1).mean() / np.linalg.norm(truth[18] - truth[8]))


def _template(source: Source) -> np.ndarray | None:
    with contextlib.suppress(NoFaceError):
        return stock_template(None, View(source))
    return None
