"""Measurements in an examiner's words."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from recovery_engine.api.faces import Grade, Quality
from recovery_engine.api.video import frames_named

GOOD, FAIR, POOR = Grade

_LEVEL_DEGREES = 15

TRACK_ENDS = {
    "limit": "the track is at its longest. Choose the face again there to go on.",
    "lost": "the face is out of view, turned away or unclear.",
    "crowded": "another face came too close to tell them apart.",
    "cut": "the recording cuts or pauses. If the person is there too, choose the face again.",
    "changed": "the face seems to be someone else's.",
    "stretch": "the stretch that was searched ends.",
    "split": "an analyst split the track.",
}


class Finding(NamedTuple):
    subject: str
    words: str
    grade: str


def findings(measured: dict[str, Any]) -> list[Finding]:
    quality = Quality(**measured)
    grades, hidden = quality.grades, quality.hidden_share
    sharp = grades["sharpness"]
    found = [
        Finding("Eye distance", f"{quality.eye_distance_px:.0f} px between the eyes", grades["eye_distance"]),
        Finding("Pose", _pose(quality.yaw, quality.pitch), grades["pose"]),
        Finding("Sharpness", {GOOD: "Sharp", FAIR: "Soft", POOR: "Blurred"}[sharp], sharp),
        _exposure(grades["highlights"], grades["burnt_share"]),
        Finding(
            "Hidden share",
            f"{hidden:.0%} hidden" if hidden >= 0.01 else "Nothing found hidden",
            grades["hidden_share"],
        ),
    ]
    doubt = Finding("Landmarks", "Landmarks unsure, so these are rough", POOR)
    return [*found, doubt] if quality.is_uncertain else found


def clock(seconds: float | None) -> str:
    """Such as 1:02:03.040, or nothing where the file has no times."""
    if seconds is None:
        return ""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def frames_in_words(times: Mapping[int, float | None]) -> str:
    """Of frames, each with its time."""
    frames = frames_named(times)
    span = " to ".join(dict.fromkeys(clock(times[frame]) for frame in (min(times), max(times))))
    return f"{frames} ({span})" if span else frames


def _pose(yaw: float | None, pitch: float | None) -> str:
    if yaw is None or pitch is None:
        return "Pose unknown"
    # Left and right are the person's own, and a positive yaw turns the nose to the picture's right.
    turns = {f"to their {'left' if yaw > 0 else 'right'}": yaw, "up" if pitch > 0 else "down": pitch}
    named = [f"{abs(angle):.0f}° {way}" for way, angle in turns.items() if abs(angle) >= _LEVEL_DEGREES]
    return f"Turned {', '.join(named)}" if named else "Frontal"


def _exposure(light: Grade, burnt: Grade) -> Finding:
    if burnt != GOOD:
        return Finding("Exposure", {FAIR: "Partly burnt out", POOR: "Burnt out"}[burnt], burnt)
    return Finding("Exposure", {GOOD: "Well exposed", FAIR: "Dim", POOR: "Very dark"}[light], light)
