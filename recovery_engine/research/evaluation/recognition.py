"""Whether a matcher that is not frweb's does better on the recovered face than on the photo."""

from pathlib import Path

import numpy as np

from recovery_engine.io.images import read_image
from recovery_engine.io.recordings import is_clip
from recovery_engine.matching.photos import people_in
from recovery_engine.perception.face_network import required_network
from recovery_engine.pipeline.parallel import processes_for, spread
from recovery_engine.research.evaluation.identification import read_all
from recovery_engine.research.evaluation.report import Report, Row, interval
from recovery_engine.research.evaluation.stock import outside_templates
from recovery_engine.research.evaluation.trial import Trial

_N_PROBES = 150
_PICTURES = "photo", "restored", "frontal"


def recognition(trial: Trial) -> Report:
    """Every folder of photos beside `gallery2` is a set of probes. Those of people in the gallery count."""
    required_network()
    people, report = people_in(trial.folder / "gallery2"), Report()
    read = read_all(
        trial, "references", list(people), lambda paths: spread(_of_photo, paths, processes_for(len(paths)))
    )
    enrolled = trial.some([path for path in people if read[path]])
    names = np.array([people[path] for path in enrolled])
    galleries = {
        matcher: np.array([read[path][matcher] for path in enrolled]) for matcher in read[enrolled[0]]
    }
    for folder in sorted(path for path in trial.folder.iterdir() if path.is_dir()):
        owners = {} if folder.name.startswith("gallery") else people_in(folder, with_clips=True)
        if not (paths := [path for path, owner in owners.items() if owner in names and not is_clip(path)]):
            continue
        probes = {
            path: _of_pictures(trial, path)
            for path in trial.each(f"probes of {folder.name}", paths, _N_PROBES)
        }
        for matcher, gallery in galleries.items():
            hits = [
                [
                    bool(each)
                    and names[np.linalg.norm(gallery - each[matcher], axis=1).argmin()] == owners[path]
                    for each in pictures
                ]
                for path, pictures in probes.items()
            ]
            report.rows.append({"set": folder.name, "matcher": matcher} | _row(100.0 * np.array(hits)))
    trial.some(report.rows)
    return report


def _of_photo(path: Path) -> dict[str, np.ndarray]:
    return outside_templates(read_image(path))


def _of_pictures(trial: Trial, path: Path) -> list[dict[str, np.ndarray]]:
    """Where recovery fails, the photo stands for the restored picture, and there is no frontal one."""
    own = _of_photo(path)
    if not (result := trial.recover(path)):
        return [own, own, {}]
    return [
        own,
        outside_templates(result.restored()) if result.has_gaps else own,
        outside_templates(result.render()),
    ]


def _row(hits: np.ndarray) -> Row:
    """The percent that have the right person first, and the interval of what restoring adds."""
    low, high = interval(hits[:, 1] - hits[:, 0])
    return {
        "probes": len(hits),
        **dict(zip(_PICTURES, hits.mean(0), strict=True)),
        "gain_low": low,
        "gain_high": high,
    }
