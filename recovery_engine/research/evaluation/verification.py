"""One photo against another: LFW's pairs."""

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from recovery_engine.errors import InputError
from recovery_engine.matching.photos import Reader
from recovery_engine.research.evaluation.curves import panels
from recovery_engine.research.evaluation.identification import read_all
from recovery_engine.research.evaluation.report import Report, Row
from recovery_engine.research.evaluation.trial import Trial

NO_FACE = -1e9
"""The score of a pair with no face, which so counts as two people."""


def pairs(trial: Trial) -> Report:
    """View 2's protocol: each fold is judged at the threshold that is best on the others."""
    firsts, seconds, same, folds = map(np.array, zip(*listed_pairs(trial.folder, trial.limit), strict=True))
    reader = Reader(trial.matcher, trial.model_file)
    probes = read_all(trial, "probes", sorted(set(firsts)), reader.probes)
    templates = read_all(trial, "references", sorted(set(seconds)), reader.templates)
    scores = np.array(
        [
            NO_FACE
            if probes[first] is None or templates[second] is None
            else probes[first].scores(templates[second])
            for first, second in zip(firsts, seconds, strict=True)
        ]
    )
    name = reader.matcher().name.value
    return Report(
        [{"matcher": name} | pair_measures(scores, same, folds)],
        figure=panels({("False accepts", "True accepts"): {name: roc_curve(same, scores)[:2]}}),
    )


def pair_measures(scores: np.ndarray, same: np.ndarray, folds: np.ndarray) -> Row:
    def accuracy(fold: int) -> float:
        false, true, thresholds = roc_curve(same[folds != fold], scores[folds != fold])
        return float(np.mean((scores >= thresholds[(true - false).argmax()]) == same, where=folds == fold))

    accuracies = [100 * accuracy(fold) for fold in np.unique(folds)]
    return {
        "pairs": len(same),
        "no_face": int((scores == NO_FACE).sum()),
        "auc": float(roc_auc_score(same, scores)),
        "accuracy": float(np.mean(accuracies)),
        "standard_error": float(np.std(accuracies, ddof=1) / np.sqrt(len(accuracies))),
    }


def listed_pairs(folder: Path, limit: int | None) -> list[tuple[Path, Path, bool, int]]:
    def photo(name: str, number: str) -> Path:
        return folder / name / f"{name}_{int(number):04d}.jpg"

    try:
        (n_folds, each), *rows = filter(
            None, map(str.split, (folder / "pairs.txt").read_text("utf-8-sig").splitlines())
        )
        if int(n_folds) < 2 or len(rows) != 2 * int(n_folds) * int(each):
            raise ValueError("The counts do not fit.")
        return [
            (
                photo(*row[:2]),
                photo(row[0] if len(row) == 3 else row[2], row[-1]),
                len(row) == 3,
                index // (2 * int(each)),
            )
            for index, row in enumerate(rows)
            if index % int(each) < (limit or int(each))
        ]
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"{folder / 'pairs.txt'} is not in the format of LFW's View 2.") from error
