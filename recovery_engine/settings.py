"""The choices that an analyst may make about a recovery."""

from dataclasses import dataclass
from enum import StrEnum

from recovery_engine.errors import InputError

MAX_VIEWS = 16
POSE_LIMITS = {"yaw": 90.0, "pitch": 60.0, "roll": 180.0}


class Solver(StrEnum):
    LEARNT = "learnt"
    """l2, and then the completion network."""
    L2 = "l2"
    L1 = "l1"


class MatcherName(StrEnum):
    DEFAULT = "default"
    SFACE = "sface"
    COEFFICIENTS = "coefficients"
    COEFFICIENTS_L1 = "coefficients-l1"
    CFA = "cfa"
    LMNN = "lmnn"
    DEFORMATION = "deformation"
    PIXELS = "pixels"
    EIGENFACES = "eigenfaces"
    FISHERFACES = "fisherfaces"
    LINK_MATCHING = "link-matching"
    HORN_SCHUNCK = "horn-schunck"
    BLACK_ANANDAN = "black-anandan"
    MARTINEZ = "martinez"
    VIRTUAL_VIEWS = "virtual-views"
    WARP_DISTANCE = "warp-distance"
    GEODESIC = "geodesic"


class DeviceChoice(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


@dataclass(frozen=True)
class Settings:
    solver: Solver = Solver.LEARNT
    find_occlusion: bool = True
    """Look for what hides the face, in photos that come with no mask."""
    even_light: bool = True
    refine: bool = True
    """Refine the fit against the pixels."""
    neutral: bool = False
    """Take the expression off the result."""

    def __post_init__(self) -> None:
        if self.solver not in list(Solver):
            raise InputError(f"There is no solver '{self.solver}'. Choose one of {', '.join(Solver)}.")


@dataclass(frozen=True)
class Pose:
    """Angles in degrees that the analyst has fixed. Those left as None are fitted."""

    yaw: float | None = None
    pitch: float | None = None
    roll: float | None = None

    def __post_init__(self) -> None:
        for name, angle in self.fixed.items():
            if not abs(angle) <= POSE_LIMITS[name]:
                raise InputError(
                    f"The {name} must be between -{POSE_LIMITS[name]:g} and {POSE_LIMITS[name]:g} degrees."
                )

    @property
    def fixed(self) -> dict[str, float]:
        return {name: angle for name, angle in vars(self).items() if angle is not None}
