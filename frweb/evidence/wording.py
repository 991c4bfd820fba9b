"""Measurements in an examiner's words. docs/guide/evidence.md lists the bounds."""

from typing import Any, NamedTuple

GOOD, FAIR, POOR = "good", "fair", "poor"

# Each pair is where "good" ends and where "poor" begins.
_EYE_DISTANCE_PX = (40, 20)
_TURN_DEGREES = (20, 45)
_SHARPNESS = (0.3, 0.17)
_HIGHLIGHTS = (0.35, 0.2)
_BURNT_SHARE = (0.15, 0.4)
_HIDDEN_SHARE = (0.05, 0.25)
_LEVEL_DEGREES = 15

TRACK_ENDS = {
    "limit": "the track is at its longest. Choose the face again there to go on.",
    "lost": "the face left, turned away or changed too abruptly to be sure of.",
    "crowded": "another face came too close to tell them apart.",
}


class Finding(NamedTuple):
    subject: str
    words: str
    grade: str


def findings(quality: dict[str, Any]) -> list[Finding]:
    eyes, hidden = quality["eye_distance_px"], quality["hidden_share"]
    sharp = _grade(quality["sharpness"], _SHARPNESS)
    measured = [
        Finding("Eye distance", f"{eyes:.0f} px between the eyes", _grade(eyes, _EYE_DISTANCE_PX)),
        _pose(quality["yaw"], quality["pitch"]),
        Finding("Sharpness", {GOOD: "Sharp", FAIR: "Soft", POOR: "Blurred"}[sharp], sharp),
        _exposure(quality["highlights"], quality["burnt_share"]),
        Finding(
            "Hidden share",
            f"{hidden:.0%} hidden" if hidden >= 0.01 else "Nothing found hidden",
            _grade(hidden, _HIDDEN_SHARE),
        ),
    ]
    doubt = Finding("Landmarks", "Landmarks unsure, so these are rough", POOR)
    return [*measured, doubt] if quality["is_uncertain"] else measured


def clock(seconds: float | None) -> str:
    """Such as 1:02:03.040, or nothing where the file has no times."""
    if seconds is None:
        return ""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _pose(yaw: float | None, pitch: float | None) -> Finding:
    if yaw is None or pitch is None:
        return Finding("Pose", "Pose unknown", POOR)
    # Left and right are the person's own, and a positive yaw turns the nose to the picture's right.
    turns = {f"to their {'left' if yaw > 0 else 'right'}": yaw, "up" if pitch > 0 else "down": pitch}
    named = [f"{abs(angle):.0f}° {way}" for way, angle in turns.items() if abs(angle) >= _LEVEL_DEGREES]
    words = f"Turned {', '.join(named)}" if named else "Frontal"
    return Finding("Pose", words, _grade(max(abs(yaw), abs(pitch)), _TURN_DEGREES))


def _exposure(highlights: float, burnt_share: float) -> Finding:
    if (grade := _grade(burnt_share, _BURNT_SHARE)) != GOOD:
        return Finding("Exposure", {FAIR: "Partly burnt out", POOR: "Burnt out"}[grade], grade)
    grade = _grade(highlights, _HIGHLIGHTS)
    return Finding("Exposure", {GOOD: "Well exposed", FAIR: "Dim", POOR: "Very dark"}[grade], grade)


def _grade(value: float, bounds: tuple[float, float]) -> str:
    good, poor = bounds
    towards_poor = (value - good) / (poor - good)
    return GOOD if towards_poor <= 0 else FAIR if towards_poor <= 1 else POOR
