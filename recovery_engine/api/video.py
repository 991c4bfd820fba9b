"""Reading a video, and following a face through it."""

from recovery_engine.io.video import (
    INDEX,
    MAX_VIDEO_BYTES,
    NOT_A_VIDEO,
    TELLING_BYTES,
    VIDEO_SUFFIXES,
    Video,
    first_frame,
    index_video,
    is_video,
    read_header,
)
from recovery_engine.perception.tracking import follow

__all__ = [
    "INDEX",
    "MAX_VIDEO_BYTES",
    "NOT_A_VIDEO",
    "TELLING_BYTES",
    "VIDEO_SUFFIXES",
    "Video",
    "first_frame",
    "follow",
    "index_video",
    "is_video",
    "read_header",
]
