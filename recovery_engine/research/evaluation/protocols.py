"""The protocols of `frweb evaluate`, by name."""

from collections.abc import Callable

from recovery_engine.research.evaluation import (
    depth,
    light,
    occlusion,
    pose,
    restoration,
    sweeps,
    verification,
    video,
)
from recovery_engine.research.evaluation.every_matcher import every_matcher
from recovery_engine.research.evaluation.false_alarms import damage_rates, group_rates
from recovery_engine.research.evaluation.identification import identification
from recovery_engine.research.evaluation.landmarks import landmarks
from recovery_engine.research.evaluation.low_rank import evaluate_low_rank
from recovery_engine.research.evaluation.profile_points import profile_points
from recovery_engine.research.evaluation.recognition import recognition
from recovery_engine.research.evaluation.report import Report
from recovery_engine.research.evaluation.trial import Trial
from recovery_engine.research.evaluation.verification_sweeps import verification_sweeps

PROTOCOLS: dict[str, Callable[[Trial], Report]] = {
    "restoration": restoration.restoration,
    "recognition": recognition,
    "sweeps": sweeps.sweeps,
    "sheet": pose.sheet,
    "frontal": pose.frontal,
    "yaw": pose.yaw,
    "profiles": depth.profiles,
    "mugshots": depth.mugshots,
    "profile-points": profile_points,
    "scans": depth.scans,
    "heads": depth.heads,
    "light": light.light,
    "occlusion": occlusion.occlusion,
    "groups": occlusion.groups,
    "identification": identification,
    "clips": video.clips,
    "tracking": video.tracking,
    "pairs": verification.pairs,
    "verification-sweeps": verification_sweeps,
    "matchers": every_matcher,
    "landmarks": landmarks,
    "group-rates": group_rates,
    "damage-rates": damage_rates,
    "low-rank": lambda trial: Report(evaluate_low_rank(trial.folder)),
}
