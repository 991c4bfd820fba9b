"""Measures how often strangers reach each score, among the photos of one gallery."""

from collections import Counter

import numpy as np

from frweb.core.errors import RefusedError
from frweb.galleries import matrix
from frweb.jobs.handlers import ReportStage
from frweb.searches import calibrations
from frweb.searches.models import SiteCalibration
from frweb.searches.scoring import photo_view
from recovery_engine.api.errors import InputError
from recovery_engine.api.matching import (
    FEWEST_COMPARISONS,
    FEWEST_PROBES,
    SCORES_ONLY,
    Matcher,
    Probe,
    calibrate,
)


def measure(row: SiteCalibration, report_stage: ReportStage) -> None:
    """Every photo is a probe, against the photos of other people. The row is left unsaved."""
    calibrations.check_measurable(row.gallery)
    matcher = calibrations.site_matcher()
    if not calibrations.calibration_for(matcher).curves:
        raise RefusedError(f"{SCORES_ONLY} A calibration cannot give it one.")
    snapshot = matrix.snapshot(row.gallery_id, matcher)
    probes = _probes(snapshot, matcher, report_stage)
    rows, conditions = np.array(list(probes), int), np.array([p.quality.condition for p in probes.values()])
    counts = Counter(conditions.tolist())
    people, templates = snapshot.templates.people[rows], snapshot.templates.templates[rows]
    scores = np.array([probe.normalised_scores(templates) for probe in probes.values()])
    # Two photos in one condition are compared once, or the sample would seem twice its size.
    is_repeat = (conditions[:, None] == conditions) & (rows[:, None] > rows)
    is_counted = (people[:, None] != people) & ~is_repeat
    measured = calibrate(matcher.score_key, scores, is_counted, conditions) if len(rows) else None
    if measured is None or not measured.curves:
        found = "; ".join(f"{name}: {count:,}" for name, count in counts.most_common()) or "none"
        raise RefusedError(
            f"A condition needs {FEWEST_PROBES} photos, and {FEWEST_COMPARISONS:,} comparisons of them with "
            f"photos of other people. None has that. The usable photos were {found}."
        )
    row.score_key, row.curves = matcher.score_key, calibrations.as_json(measured)
    row.sample = {
        "digest": snapshot.state.digest,
        "n_people": len(set(people)),
        "n_photos": len(rows),
        "n_unusable": snapshot.state.n_photos - len(rows),
        "conditions": counts,
    }


def _probes(snapshot: matrix.Snapshot, matcher: Matcher, report_stage: ReportStage) -> dict[int, Probe]:
    """By row of the snapshot. Each photo is fetched in its turn, as one may be removed meanwhile."""
    probes = {}
    for number in range(snapshot.state.n_templates):
        report_stage(f"read {number}")
        for photo in snapshot.photos([number]).values():
            try:
                probe = matcher.probe(photo_view(photo))
            except InputError:
                continue
            if not probe.quality.why_unsuitable:
                probes[number] = probe
    return probes
