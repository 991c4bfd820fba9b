"""Hidden faces: how often a real occlusion is found, and how evenly a fill serves different groups."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from skimage.color import rgb2lab

from recovery_engine.geometry.raster import rasterise
from recovery_engine.inputs import View
from recovery_engine.io.folders import find_photos
from recovery_engine.model import schemes
from recovery_engine.model.components import Component
from recovery_engine.pipeline.result import Result
from recovery_engine.research.evaluation.labels import photos_by_group, read_labels
from recovery_engine.research.evaluation.report import Plot, Report, Row, interval
from recovery_engine.research.evaluation.trial import N_SHOWN, TILE, Trial, face_tile, psnr

_BARE = "no-mask"


def occlusion(trial: Trial) -> Report:
    """As in MFR2: PERSON/PERSON_0001.jpg, and labels.csv with person, number and 'no-mask' or a kind."""
    keys = {path: (path.parent.name, path.stem.rpartition("_")[2]) for path in find_photos(trial.folder)}
    labels = read_labels(trial.folder / "labels.csv", keys)
    report, outcomes = Report(), defaultdict(list)
    for index, path in enumerate(trial.each("photos", list(labels))):
        result = trial.recover(path, find_occlusion=True)
        found = result is not None and result.photos[0].mask_source == "found"
        outcomes["bare" if labels[path].casefold() == _BARE else "masked"].append((found, result is None))
        if result and index % max(len(labels) // N_SHOWN, 1) == 0:
            tiles = [
                face_tile(result, picture)
                for picture in (None, result.photos[0].concealed, result.restored())
            ]
            report.strips.append([*tiles, result.render(side=TILE)])
    for kind, own in sorted(outcomes.items()):
        n_found, n_failed = np.sum(own, axis=0).tolist()
        report.rows.append(
            {
                "photos": kind,
                "count": len(own),
                "failed": n_failed,
                "found": n_found,
                "percent": 100 * n_found / len(own),
            }
        )
    return report


def groups(trial: Trial) -> Report:
    """The eyes, then the lower face, are hidden and filled. The limit is for each group."""
    labels = {path: name for name, own in photos_by_group(trial).items() for path in own[: trial.limit]}
    report, scores = Report(plot=Plot("group", ("fill_db", "fill_low", "fill_high"))), defaultdict(list)
    for index, path in enumerate(replace(trial, limit=None).each("photos", list(labels))):
        if not (whole := trial.recover(path, find_occlusion=False)):
            continue
        photo, own = whole.photos[0], []
        for hidden, skin in _test_areas(whole):
            if (skin & hidden).any() and (
                result := trial.recover(View(photo.image, photo.face, hidden), path)
            ):
                step = result.summary()["restored_scale"]
                filled = result.restored()[step // 2 :: step, step // 2 :: step]
                shift = np.subtract(
                    *(rgb2lab(picture[skin & hidden].mean(0) / 255) for picture in (filled, photo.image))
                )
                own.append((psnr(filled, photo.image, hidden), shift[0], np.linalg.norm(shift)))
                if index % max(len(labels) // 15, 1) == 0:
                    report.strips.append(
                        [face_tile(whole, picture) for picture in (result.photos[0].concealed, filled, None)]
                    )
        if own:
            scores[labels[path]].append(np.array(own).mean(0))
    everyone = trial.some([score for own in scores.values() for score in own])
    report.rows = [
        _group_row(name, np.array(own)) for name, own in [*sorted(scores.items()), ("all", everyone)]
    ]
    return report


def _test_areas(result: Result) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each band of the face to hide, with the photo's skin pixels."""
    topology, sight, image = result.model.topology, result.observations[0].sight, result.photos[0].image
    brow, eye, nose = topology.landmarks[schemes.IBUG[[19, 28, 29]], 1]
    rows, skin = (
        topology.chart[:, 1],
        np.isin(topology.components, (Component.SKIN, Component.JAW, Component.NOSE)),
    )
    layers = np.column_stack([(rows > brow) & (rows < 2 * eye - brow - 8), rows > nose, skin])
    raster = rasterise(sight.projected, topology.triangles, *image.shape[1::-1])
    eyes, lower, skin = np.moveaxis(raster.interpolate(layers) > 0.5, 2, 0)
    return [(eyes, skin), (lower, skin)]


def _group_row(name: str, scores: np.ndarray) -> Row:
    """Fill is PSNR. The shift is of mean skin colour in CIELAB: in lightness, with its sign, and in all."""
    row: Row = {"group": name, "photos": len(scores)}
    for (measure, unit), values in zip(
        (("fill", "db"), ("lightness", "shift"), ("tone", "shift")), scores.T, strict=True
    ):
        low, high = interval(values)
        row |= {f"{measure}_{unit}": values.mean(), f"{measure}_low": low, f"{measure}_high": high}
    return row
