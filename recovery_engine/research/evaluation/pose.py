"""Turned faces: the angle, the frontal view that is made from one, and a sheet to judge by eye."""

import re

import numpy as np

from recovery_engine.io.folders import find_photos
from recovery_engine.model.topology import Topology
from recovery_engine.representation.observation import Observation
from recovery_engine.research.evaluation.report import Plot, Report, interval
from recovery_engine.research.evaluation.trial import N_SHOWN, TILE, Trial, face_tile, luma, on_grid

_STEEP_PAN = 60


def sheet(trial: Trial) -> Report:
    """Each photo beside its frontal view, its provenance and both profiles."""
    report = Report()
    for path in trial.each("photos", find_photos(trial.folder), N_SHOWN):
        if result := trial.recover(path):
            front, left, right = (result.render(yaw, side=TILE) for yaw in (0, -90, 90))
            report.strips.append([face_tile(result), front, result.render_provenance(side=TILE), left, right])
            report.rows.append(
                {"photo": str(path.relative_to(trial.folder)), **result.surface.provenance.fractions}
            )
    trial.some(report.rows)
    return report


def yaw(trial: Trial) -> Report:
    """Names end in tilt and pan, as in Pointing'04, whose pan is positive to the picture's left."""
    named = ((path, re.search(r"[+-]\d+([+-]\d+)$", path.stem)) for path in find_photos(trial.folder))
    photos = [(path, -int(match[1])) for path, match in named if match]
    truth, found = [], []
    for path, angle in trial.each("photos whose names end in tilt and pan", photos):
        result = trial.recover(path)
        truth.append(angle)
        found.append(result.fit.views[0].camera.yaw if result else np.nan)
    labels, errors = np.array(truth), np.array(found) - truth
    report = Report(plot=Plot("pan", ("mean_error",)))
    groups = {str(pan): np.abs(labels) == pan for pan in np.unique(np.abs(labels))} | {
        f"to {_STEEP_PAN}": np.abs(labels) <= _STEEP_PAN,
        f"over {_STEEP_PAN}": np.abs(labels) > _STEEP_PAN,
    }
    for pan, chosen in (group for group in groups.items() if group[1].any()):
        # A failure counts as a guess of 0 degrees.
        signed = np.where(np.isnan(errors), -labels, errors)[chosen]
        report.rows.append(
            {
                "pan": pan,
                "photos": int(chosen.sum()),
                "failed": int(np.isnan(errors[chosen]).sum()),
                "mean_error": np.abs(signed).mean(),
                "outward_bias": (signed * np.sign(labels[chosen])).mean(),
            }
        )
    return report


def frontal(trial: Trial) -> Report:
    """A folder for each person, named as in the London set. Errors are luma RMS on the grid, out of 255."""
    report, people = Report(), []
    for front in trial.each(
        "people with a neutral_front photo", sorted(trial.folder.glob("*/neutral_front.*g"))
    ):
        real = trial.recover(front)
        turned = filter(None, map(trial.recover, sorted(front.parent.glob("neutral_*_3quarter.*g"))))
        if not real or not (results := list(turned)):
            continue
        truth = real.observations[0]
        guesses = [(luma(on_grid(r)), _mirrored(r.observations[0], trial.model.topology)) for r in results]
        people.append(np.mean([[_error(guess, truth) for guess in pair] for pair in guesses], axis=0))
        views = [results[0].render(angle, side=TILE) for angle in (0, -90)]
        report.strips.append([face_tile(results[0]), *views, face_tile(real)])
    ours, mirror = np.array(trial.some(people)).T
    low, high = interval(100 * (mirror - ours) / mirror.mean())
    report.rows.append(
        {
            "people": len(people),
            "error": ours.mean(),
            "mirror_error": mirror.mean(),
            "percent_less": 100 * (1 - ours.mean() / mirror.mean()),
            "low": low,
            "high": high,
        }
    )
    return report


def _mirrored(view: Observation, topology: Topology) -> np.ndarray:
    """The better-seen half as the photo has it, copied to the other."""
    left = topology.uv[:, 0] > 0.5
    near = left if view.seen[left].sum() > view.seen[~left].sum() else ~left
    values = luma(topology.extend(view.rgb, view.seen))
    return np.where(near, values, values[topology.mirror])


def _error(guess: np.ndarray, truth: Observation) -> float:
    """After the best gain and offset."""
    root = np.sqrt(truth.seen / truth.seen.sum())
    design, target = np.column_stack([guess * root, root]), luma(truth.rgb) * root
    return float(np.linalg.norm(design @ np.linalg.lstsq(design, target)[0] - target))
