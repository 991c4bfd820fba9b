"""Depth from one photo, against the generic mean depth under the same x and y (3D-GEM)."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from trimesh.registration import procrustes

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.window import Window
from recovery_engine.io.folders import find_inputs
from recovery_engine.io.images import read_image
from recovery_engine.io.scans import Scan, is_scan, read_scan
from recovery_engine.model.shape import ShapeModel
from recovery_engine.pipeline.result import Result
from recovery_engine.rendering import views
from recovery_engine.rendering.scans import photograph
from recovery_engine.representation.scan import upright
from recovery_engine.research.evaluation.profiles import (
    mesh_profile,
    photo_profile,
    profile_edges,
    profile_gaps,
)
from recovery_engine.research.evaluation.report import Plot, Report, interval
from recovery_engine.research.evaluation.trial import TILE, Trial, face_tile
from recovery_engine.research.training.head import read_head

_YAWS = {"frontal": (0,), "turned 30": (-30, 30), "turned 45": (-45, 45)}
_SIDE, _PX_PER_MM = 512, 1.6
_N_HEADS = 12
# The rim is left out: a scan has hair and ears there.
_RIM_CELLS = 12

Errors = dict[str, list[np.ndarray]]


def profiles(trial: Trial) -> Report:
    """A folder for each person, named as in the London set."""
    errors: Errors = defaultdict(list)
    report, topology = Report(), trial.model.topology
    for left in trial.each(
        "people with a neutral_left_profile photo", sorted(trial.folder.glob("*/neutral_left_profile.*g"))
    ):
        side, edges = read_image(left), profile_edges(left.parent)
        for kind, pattern in (("frontal", "neutral_front.*g"), ("three-quarter", "neutral_*_3quarter.*g")):
            own = []
            for result in filter(None, map(trial.recover, sorted(left.parent.glob(pattern)))):
                curves = [mesh_profile(vertices, topology) for vertices in _with_baseline(result)]
                scale = result.fit.views[0].camera.scale
                own += [[_rms(profile_gaps(curve, edge, scale)) for curve in curves] for edge in edges]
            if own:
                errors[kind].append(np.mean(own, axis=0))
                middle = Window(edges[0][:, 0].min() + 80 * scale, len(side) / 2, 260 * scale)
                report.strips.append([face_tile(result), _clay(result), middle.cut(side, TILE)])
    return _summary(trial, errors, report)


def mugshots(trial: Trial) -> Report:
    """The same folders. The front and the right profile are given, and the left profile is the judge."""
    report, people, topology = Report(), [], trial.model.topology
    for left in trial.each(
        "people with a neutral_left_profile photo", sorted(trial.folder.glob("*/neutral_left_profile.*g"))
    ):
        given = [left.with_stem(f"neutral_{view}") for view in ("front", "right_profile")]
        if (front := trial.recover(given[0])) is None:
            continue
        # A pair that is refused leaves the analyst with the front alone.
        pair, edge = trial.recover(given) or front, photo_profile(read_image(left))
        scale, curves = (
            front.fit.views[0].camera.scale,
            (mesh_profile(each.recovery.vertices, topology) for each in (front, pair)),
        )
        people.append([*(_rms(profile_gaps(curve, edge, scale)) for curve in curves), pair.depth_measured])
        report.strips.append(
            [face_tile(front), *(pair.render(yaw, side=TILE) for yaw in (0, 90)), _clay(pair)]
        )
    alone, together, measured = np.array(trial.some(people)).T
    low, high = interval(together / alone, alone)
    report.rows.append(
        {
            "people": len(people),
            "front_mm": alone.mean(),
            "with_profile_mm": together.mean(),
            "ratio": together.mean() / alone.mean(),
            "low": low,
            "high": high,
            "depth_measured": measured.mean(),
        }
    )
    return report


def scans(trial: Trial) -> Report:
    """Renders of each scan in the folder. The truth is the grid as it is laid on the scan itself."""
    paths = [path for path in find_inputs(trial.folder) if is_scan(path)]
    return _rendered(trial, list(map(read_scan, paths)))


def heads(trial: Trial) -> Report:
    """The same for random heads from the ICT model, whose .npz file is in the folder."""
    rng, made = np.random.default_rng(1), []
    for head in map(read_head, sorted(trial.folder.glob("*.npz"))[:1]):
        for _ in range(trial.limit or _N_HEADS):
            vertices = head.modes.neutral(rng.standard_normal(len(head.modes.identity)))
            made.append(head.as_scan(vertices, np.array([225, 180, 155]) * rng.uniform(0.5, 1)))
    return _rendered(trial, made)


def _rendered(trial: Trial, subjects: list[Scan]) -> Report:
    errors: Errors = defaultdict(list)
    report, shape = Report(), trial.model.shape
    for scan in trial.each("scans", subjects):
        if not (truth := trial.recover(scan, "A scan")):
            continue
        scan = upright(scan, shape)
        for kind, yaws in _YAWS.items():
            cameras = [replace(views.portrait_camera(_SIDE, yaw), scale=_PX_PER_MM) for yaw in yaws]
            results = list(
                filter(None, (trial.recover(_lit(scan, camera), "A render") for camera in cameras))
            )
            if results:
                own = [
                    [_depth_error(each, truth, shape) for each in _with_baseline(result)]
                    for result in results
                ]
                errors[kind].append(np.mean(own, axis=0))
                report.strips.append([face_tile(results[0]), _clay(results[0]), _clay(truth)])
    return _summary(trial, errors, report)


def _lit(scan: Scan, camera: Camera) -> np.ndarray:
    """Partly shaded, since some scans have light in their texture and some have none."""
    picture, raster = photograph(scan, camera, _SIDE)
    clay = photograph(replace(scan, colours=None, texture=None), camera, _SIDE)[0][..., :1] / 225
    return np.where(raster.covered[..., None], picture * (0.45 + 0.55 * clay), 200).astype(np.uint8)


def _with_baseline(result: Result) -> tuple[np.ndarray, np.ndarray]:
    vertices, generic = result.recovery.vertices, result.model.shape.surface.mean
    return vertices, np.column_stack([vertices[:, :2], generic[:, 2]])


def _depth_error(vertices: np.ndarray, truth: Result, shape: ShapeModel) -> float:
    """RMS millimetres of depth, after the best similarity."""
    inner = shape.topology.to_border > _RIM_CELLS
    target = truth.recovery.vertices[inner]
    return _rms((procrustes(vertices[inner], target, reflection=False)[1] - target)[:, 2:])


def _rms(gaps: np.ndarray) -> float:
    return float(np.sqrt((gaps**2).sum(1).mean()))


def _clay(result: Result) -> np.ndarray:
    camera = views.portrait_camera(TILE, -90)
    return views.render_clay(result.recovery.vertices, result.model.topology.triangles, camera, TILE)


def _summary(trial: Trial, errors: Errors, report: Report) -> Report:
    report.plot = Plot("photo", ("error_mm", "generic_mm"))
    for kind in trial.some(list(errors)):
        ours, generic = np.array(errors[kind]).T
        low, high = interval(100 * (generic - ours) / generic.mean())
        report.rows.append(
            {
                "photo": kind,
                "people": len(ours),
                "error_mm": ours.mean(),
                "generic_mm": generic.mean(),
                "percent_less": 100 * (1 - ours.mean() / generic.mean()),
                "low": low,
                "high": high,
            }
        )
    return report
