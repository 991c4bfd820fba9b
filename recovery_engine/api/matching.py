"""Templates, search and calibration, and the aids for comparing two faces by eye."""

from recovery_engine.deformation import explain, geodesic
from recovery_engine.matching.calibration import (
    FEWEST_COMPARISONS,
    FEWEST_PROBES,
    Calibration,
    Curve,
    calibrate,
)
from recovery_engine.matching.conditions import Condition, ProbeQuality
from recovery_engine.matching.interface import Matcher, Probe
from recovery_engine.matching.matchers import calibration_for, load_matcher
from recovery_engine.matching.reading import refuse_reconstruction
from recovery_engine.matching.search import (
    FALSE_ALARMS,
    SCORES_ONLY,
    Decision,
    Gallery,
    Lead,
    compare,
    search,
    why_no_decision,
)
from recovery_engine.matching.self_search import with_own_rates
from recovery_engine.matching.tracks import probe_of_track
from recovery_engine.reposing import repose

__all__ = [
    "FALSE_ALARMS",
    "FEWEST_COMPARISONS",
    "FEWEST_PROBES",
    "SCORES_ONLY",
    "Calibration",
    "Condition",
    "Curve",
    "Decision",
    "Gallery",
    "Lead",
    "Matcher",
    "Probe",
    "ProbeQuality",
    "calibrate",
    "calibration_for",
    "compare",
    "explain",
    "geodesic",
    "load_matcher",
    "probe_of_track",
    "refuse_reconstruction",
    "repose",
    "search",
    "why_no_decision",
    "with_own_rates",
]
