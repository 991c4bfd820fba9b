"""Reading a video, following its faces, and integrating their frames."""

from recovery_engine.fusion.clip import Clip
from recovery_engine.fusion.integration import Integration, integrate
from recovery_engine.fusion.record import IntegrationRecord, frames_named, runs_of
from recovery_engine.io.recordings import (
    FEWEST_TELLING_BYTES,
    TELLING_BYTES,
    VIDEO_SUFFIXES,
    is_video,
    why_not_a_video,
)
from recovery_engine.io.video import (
    INDEX,
    MAX_VIDEO_BYTES,
    Frame,
    Read,
    Video,
    first_frame,
    index_video,
    read_header,
)
from recovery_engine.perception.tracking.finding import STARTING_SCORE, faces_in_frame
from recovery_engine.perception.tracking.searching import steps_through
from recovery_engine.perception.tracking.single import face_at, follow
from recovery_engine.perception.tracking.tracker import Tracker, is_sure
from recovery_engine.perception.tracking.tracks import MAX_FRAMES, End, Sighting, Track, apart, best_of

__all__ = [
    "FEWEST_TELLING_BYTES",
    "INDEX",
    "MAX_FRAMES",
    "MAX_VIDEO_BYTES",
    "STARTING_SCORE",
    "TELLING_BYTES",
    "VIDEO_SUFFIXES",
    "Clip",
    "End",
    "Frame",
    "Integration",
    "IntegrationRecord",
    "Read",
    "Sighting",
    "Track",
    "Tracker",
    "Video",
    "apart",
    "best_of",
    "face_at",
    "faces_in_frame",
    "first_frame",
    "follow",
    "frames_named",
    "index_video",
    "integrate",
    "is_sure",
    "is_video",
    "read_header",
    "runs_of",
    "steps_through",
    "why_not_a_video",
]
