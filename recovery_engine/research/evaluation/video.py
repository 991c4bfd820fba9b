"""Video: how well faces are followed, and what their frames are worth together."""

import csv
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.fusion.clip import open_clip
from recovery_engine.geometry.window import Window
from recovery_engine.inputs import View
from recovery_engine.io.folders import list_folder
from recovery_engine.io.video import read_frames
from recovery_engine.matching.interface import Matcher, Probe
from recovery_engine.matching.matchers import calibration_for
from recovery_engine.matching.photos import Reader, people_in
from recovery_engine.matching.search import Decision, Gallery, search
from recovery_engine.matching.tracks import probe_of_track
from recovery_engine.perception import networks
from recovery_engine.perception.face_network import required_network
from recovery_engine.perception.tracking.tracker import find_tracks
from recovery_engine.perception.tracking.tracks import apart
from recovery_engine.research.evaluation.identification import read_all, stock_templates
from recovery_engine.research.evaluation.report import Report, Row, interval
from recovery_engine.research.evaluation.stock import stock_template
from recovery_engine.research.evaluation.trial import N_SHOWN, TILE, Trial

_N_CLIPS, _N_LISTED = 100, 20
_CONFIDENT, _SAME_BOX = 0.8, 0.35
_UNNAMED = {"other", "reflection"}


@dataclass(frozen=True)
class _Reading:
    stock: dict[str, np.ndarray]
    probe: Probe | None
    tiles: list[np.ndarray]


def clips(trial: Trial) -> Report:
    """Each folder of clips beside `gallery2` is searched for in it. Sub-folders are people."""
    reader, people = Reader(model_file=trial.model_file), people_in(trial.folder / "gallery2")
    read = read_all(trial, "references", list(people), reader.templates)
    enrolled = trial.some([path for path in people if read[path] is not None])
    templates, names = np.array([read[path] for path in enrolled]), np.array([people[p] for p in enrolled])
    stock, report = stock_templates(reader, list(people), required_network().dimension), Report()
    for folder in sorted(path for path in trial.folder.iterdir() if path.is_dir()):
        if not (paths := list_folder(folder).clips[: trial.limit or _N_CLIPS]):
            continue
        found = read_all(trial, f"clips of {folder.name}", paths, lambda each: reader.each(_read_clip, each))
        readings, whose = trial.some(list(found.values())), np.array([path.parent.name for path in paths])
        row: Row = {"set": folder.name, "clips": len(paths)}
        for kind in ("stock_middle", "stock_mean", "stock_integrated"):
            firsts = [
                [*people.values()][(stock @ e.stock[kind]).argmax()] if e and e.stock[kind].any() else ""
                for e in readings
            ]
            row[kind] = 100 * float(np.mean(np.array(firsts) == whose))
        probes = [each and each.probe for each in readings]
        report.rows.append(row | _searched(probes, whose, templates, names, reader.matcher()))
        report.strips += [
            each.tiles for each in readings[:: len(readings) // N_SHOWN + 1] if each and each.tiles
        ]
    trial.some(report.rows)
    return report


def _read_clip(matcher: Matcher, view: View) -> _Reading:
    def stock(image: np.ndarray) -> np.ndarray:
        try:
            return stock_template(None, View(image))
        except InputError:
            return np.zeros(required_network().dimension)

    with (path := Path(str(view.source))).open("rb") as file:
        each = [stock(frame.image) for frame in read_frames(file)]
    found = {"stock_middle": each[len(each) // 2], "stock_mean": np.mean(each, 0)}
    try:
        with open_clip(path) as clip:
            image, enlarged, record = vars(clip.integration).values()
            probe = probe_of_track(matcher, View(image, record.face), record, clip.read)
            best, box = next(clip.read([record.reference.frame])).image, record.reference.box
    except InputError:
        return _Reading(found | {"stock_integrated": 0 * each[0]}, None, [])
    tiles = [
        Window(face.x, face.y, 1.6 * face.size).cut(picture, TILE)
        for picture, face in ((best, box), (image, record.face))
    ]
    return _Reading(found | {"stock_integrated": stock(enlarged)}, probe, tiles)


def _searched(
    probes: list[Probe | None], whose: np.ndarray, templates: np.ndarray, names: np.ndarray, matcher: Matcher
) -> Row:
    """A false alarm is a candidate when the clip's own person is taken out of the gallery."""
    calibration, numbers = calibration_for(matcher), np.unique(names, return_inverse=True)[1]
    is_first, is_hit, is_false = np.zeros((3, len(probes)), bool)
    for n, (probe, person) in enumerate(zip(probes, whose, strict=True)):
        if probe:
            first = search(probe, Gallery(templates, numbers), calibration, 1)[0]
            is_first[n] = names[first.row] == person
            is_hit[n] = is_first[n] and first.decision == Decision.CANDIDATE
            strangers = Gallery(templates[names != person], numbers[names != person])
            is_false[n] = any(
                e.decision == Decision.CANDIDATE for e in search(probe, strangers, calibration, _N_LISTED)
            )
    people, counts = np.unique(whose, return_counts=True)
    low, high = interval([is_first[whose == person].mean() for person in people], counts)
    return {
        "default": 100 * float(is_first.mean()),
        "low": 100 * low,
        "high": 100 * high,
        "no_face": probes.count(None),
        "unsuitable": sum(bool(each and each.quality.why_unsuitable) for each in probes),
        "hits": int(is_hit.sum()),
        "false_alarms": int(is_false.sum()),
    }


def tracking(trial: Trial) -> Report:
    """The folder has one clip, and `faces.csv` with the columns frame, person, x, y, width, height, score."""
    if len(paths := list_folder(trial.folder).clips) != 1:
        raise InputError(f"{trial.folder} must hold one clip, and holds {len(paths)}.")
    with paths[0].open("rb") as file:
        start = time.perf_counter()
        tracks = list(find_tracks(read_frames(file)))
        middle = time.perf_counter()
        for frame in read_frames(file):
            networks.run_yunet(frame.image)
        seconds, peers_seconds = middle - start, time.perf_counter() - middle
    by_frame, people, covered = defaultdict(list), defaultdict[int, set[str]](set), []
    for number, track in enumerate(tracks):
        for each in track.sightings:
            by_frame[each.frame].append((number, each.box))
    for row in csv.DictReader((trial.folder / "faces.csv").read_text(encoding="utf-8").splitlines()):
        x, y, width, height, score = (float(row[name]) for name in ("x", "y", "width", "height", "score"))
        truth = Window(x + width / 2, y + height / 2, (width + height) / 2)
        gap, number = min(
            ((apart(truth, box), n) for n, box in by_frame[int(row["frame"])]), default=(np.inf, 0)
        )
        if row["person"] not in _UNNAMED:
            covered += [gap < _SAME_BOX] * (score >= _CONFIDENT)
            people[number] |= {row["person"]} if gap < _SAME_BOX else set()
    measured: Row = {
        "covered": 100 * float(np.mean(covered)),
        "tracks": len(tracks),
        "tracks_of_named_people": sum(bool(each) for each in people.values()),
        "mixed": sum(len(each) > 1 for each in people.values()),
        "seconds": seconds,
        "yunet_seconds": peers_seconds,
    }
    return Report([measured])
