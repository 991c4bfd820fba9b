"""Frames of a video, by exact index, without holding the file in memory.

FFmpeg's seeking is approximate. So a video is first decoded from end to end, which gives each frame its
index, its time and a checksum. A frame that is reached by seeking counts only if it has that checksum.
"""

import contextlib
import io
import itertools
import os
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, cast

import cv2
import numpy as np
from pymediainfo import MediaInfo

from recovery_engine.errors import InputError
from recovery_engine.io import recordings
from recovery_engine.io.correction import TURNS, Correction, earlier_field
from recovery_engine.io.images import decode_image
from recovery_engine.io.mp4 import mirrored_turn

# OpenCV hands a stream only the low 32 bits of an offset, with a sign. Under this size they are enough.
MAX_VIDEO_BYTES = 2**32
MAX_FRAME_PIXELS = 36_000_000  # 8K
MAX_FRAMES = 3_000_000  # 27 hours at 30 a second. Time costs nothing, and a recorder may pause for days.
INDEX = np.dtype([("seconds", "<f8"), ("checksum", "<u4"), ("read_to", "<u4"), ("part", "<u4")])
"""A row for each frame: its time (NaN if the file has none), how much of the file had been read, and the
offset at which the frames of its size start."""

# A playlist or a script that is named as a video would otherwise make FFmpeg open what it lists.
os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = (
    f"format_whitelist;{recordings.DEMUXERS}|protocol_whitelist;none"
)
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # or it prints a line for each damaged block
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # or one for each stream that will not open

_FRAMES_FOR_FIELD_ORDER = 25
# OpenCV reports a damaged packet as it does the end, so the end is this many failures in a row.
_FAILURES_AT_END = 500
# Frames ahead of the wanted one at which a seek is aimed, in successive tries.
_LEADS, _RAW_LEADS = (0, 30, 150, 750), (40, 150, 600, 3000)
_WALK = 60
_RESTART_SECONDS = 1.0
_LONGEST_STRAY = 600


@dataclass(frozen=True)
class Frame:
    number: int
    seconds: float | None
    """Since the first frame. None if the file has no times."""
    image: np.ndarray


Read = Callable[[Iterable[int]], Iterator[Frame]]
"""Gives the frames with these numbers, quickly if they rise."""


@dataclass(frozen=True)
class Header:
    correction: Correction
    """What the file's own flags ask for."""
    is_cut_short: bool


def read_header(source: BinaryIO) -> Header:
    capture = _open(source)
    if capture.get(cv2.CAP_PROP_FRAME_COUNT) > MAX_FRAMES:
        _check_length(source)
    turn = round(capture.get(cv2.CAP_PROP_ORIENTATION_META)) % 360
    aspect = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    turn, mirror = mirrored_turn(source) or (turn if turn in TURNS else 0, False)
    # OpenCV does not tell of interlacing. MediaInfo misses it in a file that fits in one buffer.
    part = recordings.describable(source)
    described = MediaInfo.parse(part, buffer_size=min(part.seek(0, io.SEEK_END) // 8 + 1, 2**16))
    field = None
    for track in described.video_tracks[:1]:
        if track.scan_type in ("Interlaced", "MBAFF", "Mixed"):
            # MediaInfo says TFF of H.264 that starts with the bottom field, so the motion decides.
            frames = itertools.islice(_frames(_open(source)), _FRAMES_FOR_FIELD_ORDER)
            field = earlier_field(frames) or ("bottom" if track.scan_order == "BFF" else "top")
    correction = Correction(field, turn=turn, mirror=mirror).with_stated_aspect(*aspect)
    return Header(correction, described.general_tracks[0].istruncated == "Yes")


def first_frame(source: BinaryIO) -> np.ndarray:
    if (frame := _next(_open(source))) is None:
        raise InputError(recordings.why_undecodable(source))
    return cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)


def index_video(source: BinaryIO, on_progress: Callable[[float], None] = lambda _: None) -> np.ndarray:
    """Decode every frame once, and return the `INDEX`. `on_progress` is told the share that is done."""
    size, rows = source.seek(0, io.SEEK_END), bytearray()
    for frame, seconds, part in _decoded(source):
        read_to = min(source.tell(), size - 1)
        rows += struct.pack("<dIII", seconds, zlib.crc32(frame.data), read_to, part)
        on_progress(read_to / size)
    return np.frombuffer(rows, INDEX)


def read_frames(source: BinaryIO) -> Iterator[Frame]:
    """Every frame in order, numbered and timed as in the index, and corrected as the file's flags ask."""
    correction = read_header(source).correction
    for number, (frame, seconds, _) in enumerate(_decoded(source)):
        image = correction.apply(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
        yield Frame(number, None if np.isnan(seconds) else round(seconds, 6), image)


def _decoded(source: BinaryIO) -> Iterator[tuple[np.ndarray, float, int]]:
    """Each frame as BGR, its time since the first, and the offset at which the frames of its size start."""
    size, is_raw, n_frames = source.seek(0, io.SEEK_END), recordings.is_raw(source), 0
    clock = _Clock()
    with _Stream(source).watched() as watched:
        for start, end in itertools.pairwise([*_part_starts(watched), size]):
            capture = _open(_spliced(watched, start, start, end) if is_raw else watched)
            for frame in _frames(capture):
                if (n_frames := n_frames + 1) > MAX_FRAMES:
                    raise _too_long()
                yield frame, np.nan if is_raw else clock.read(capture), start
    if not n_frames:
        raise InputError(recordings.why_undecodable(source))


class _Clock:
    """Seconds since the first frame.

    A container may leave a frame without a time, and in files that were joined the times start again. Such
    a frame comes one period after the last.
    """

    def __init__(self) -> None:
        self._origin: float | None = None
        self._latest = 0.0

    def read(self, capture: cv2.VideoCapture) -> float:
        stated = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        following = self._latest + 1 / (capture.get(cv2.CAP_PROP_FPS) or np.nan)
        if self._origin is None:
            self._origin = stated
        elif not stated:
            self._latest = following
        else:
            if stated - self._origin < self._latest - _RESTART_SECONDS:
                self._origin = stated - following
            self._latest = stated - self._origin
        return self._latest


def _part_starts(source: BinaryIO) -> list[int]:
    """The offsets at which the frames take a new size. OpenCV would squeeze them all to the first."""
    starts, offset, header, is_raw = [0], 0, None, recordings.is_raw(source)
    size: tuple[int, ...] | None = None
    for number, row in enumerate(_frames(_open(source, cv2.CAP_PROP_FORMAT, -1))):
        packet = row.tobytes()
        if (found := recordings.size_header(packet)) and found != header:
            with contextlib.suppress(InputError):  # a damaged packet
                earlier, size, header = size, _decoded_size(packet), found
                if earlier not in (None, size):
                    starts.append(offset)
            if len(starts) > 1 and not is_raw:
                raise InputError(
                    f"The frames change size at about frame {number}, and the later ones would be squeezed. "
                    "Export each part on its own, or the whole as raw H.264 or H.265."
                )
        offset += len(packet)
    return starts


def _decoded_size(packet: bytes) -> tuple[int, ...]:
    return (decode_image(packet) if recordings.is_jpeg(packet) else first_frame(io.BytesIO(packet))).shape


class Video:
    """Not for two threads at once. Reading forwards is fast, and any other frame costs a seek."""

    def __init__(self, source: BinaryIO, index: np.ndarray) -> None:
        self._file, self._stream = source, _Stream(source)
        self._source, self._index, self._is_raw = (
            cast(BinaryIO, self._stream),
            index,
            recordings.is_raw(source),
        )
        self._checksums, self._parts = (np.ascontiguousarray(index[name]) for name in ("checksum", "part"))
        self._capture: cv2.VideoCapture | None = None
        self._frame: np.ndarray | None = None
        self._position = -1
        self._is_counting = False  # from the first frame, with no seek since

    def __len__(self) -> int:
        return len(self._index)

    def seconds(self, number: int) -> float | None:
        seconds = float(self._index["seconds"][number])
        return None if np.isnan(seconds) else round(seconds, 6)

    def frames(self, numbers: Iterable[int], correction: Correction) -> Iterator[Frame]:
        return (Frame(each, self.seconds(each), correction.apply(self.frame(each))) for each in numbers)

    def frame(self, number: int) -> np.ndarray:
        """(height, width, 3) as it is coded: not turned, stretched or deinterlaced."""
        if not 0 <= number < len(self):
            raise InputError(f"There is no frame {number}: the video has frames 0 to {len(self) - 1}.")
        with self._stream.watched(on_failure=self._release):
            self._go_to(number)
        self._position = number
        return cv2.cvtColor(cast(np.ndarray, self._frame), cv2.COLOR_BGR2RGB)

    def _go_to(self, number: int) -> None:
        is_near = self._is_in_reach(number) and 0 <= number - self._position <= _WALK
        if not ((is_near and self._walk_to(number)) or self._seek_to(number)):
            # The start of the file, a damaged stretch, or a decoder that rounds otherwise than the indexer's.
            if not (self._is_counting and self._is_in_reach(number) and self._position < number):
                self._restart(self._from(number) if self._is_raw else self._source)
                self._is_counting, self._position = True, self._first_of_part(number) - 1
            if not self._walk_to(number):
                raise InputError(f"Frame {number} can no longer be decoded.")

    def _is_in_reach(self, number: int) -> bool:
        """A decoder serves the frames of one size."""
        return self._capture is not None and self._parts[max(self._position, 0)] == self._parts[number]

    def _first_of_part(self, number: int) -> int:
        return int(np.searchsorted(self._parts, self._parts[number]))

    def _from(self, number: int, offset: int | None = None) -> BinaryIO:
        """The part of a raw stream that holds this frame, from `offset` or from its start."""
        start, after = int(self._parts[number]), np.searchsorted(self._parts, self._parts[number], "right")
        end = int(self._parts[after]) if after < len(self) else self._source.seek(0, io.SEEK_END)
        return _spliced(self._source, start, offset or start, end)

    def is_as_indexed(self) -> bool:
        """Whether the last frame has the very pixels that it had when the video was indexed."""
        return self._frame is not None and zlib.crc32(self._frame.data) == self._checksums[self._position]

    def close(self) -> None:
        self._release()
        self._file.close()

    def _seek_to(self, number: int) -> bool:
        for aim in (number - lead for lead in (_RAW_LEADS if self._is_raw else _LEADS)):
            if aim <= self._first_of_part(number):
                return False
            if self._is_raw:
                self._restart(self._from(number, int(self._index["read_to"][aim])))
            elif capture := self._capture or self._restart(self._source):
                capture.set(cv2.CAP_PROP_POS_MSEC, self._index["seconds"][aim] * 1000)
            self._is_counting, self._frame, self._position = False, None, aim
            if self._walk_to(number):
                return True
        return False

    def _walk_to(self, number: int) -> bool:
        if self._is_counting:
            while self._position < number and self._step():
                self._position += 1
            return self._position == number
        strays = 0
        while strays < _LONGEST_STRAY and (self._frame is not None or self._step()):
            same = np.flatnonzero(self._checksums == zlib.crc32(cast(np.ndarray, self._frame).data))
            if number in same:
                return True
            if len(same) and same[0] > number:
                break
            strays += not (len(same) and same[-1] < number)
            self._frame = None
        return False

    def _step(self) -> bool:
        self._frame = _next(self._capture) if self._capture else None
        return self._frame is not None

    def _restart(self, source: BinaryIO) -> cv2.VideoCapture | None:
        self._release()
        try:
            self._capture = _open(source)
        except InputError:
            self._capture = None  # the middle of a raw stream may hold nothing that starts a picture
        return self._capture

    def _release(self) -> None:
        # Dropped, never `release`d: that frees the Python stream without the GIL, which kills the process.
        self._capture, self._frame, self._position, self._is_counting = None, None, -1, False


class _Stream(io.BufferedIOBase):
    """OpenCV takes only this class of file, and the process dies if one of its methods raises."""

    def __init__(self, source: BinaryIO) -> None:
        self._source = source
        self._failure: Exception | None = None

    @contextlib.contextmanager
    def watched(self, on_failure: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
        """Raises afterwards what a read could not, or a failing disk would pass for the video's end."""
        self._failure = None
        try:
            yield cast(BinaryIO, self)
        finally:
            if self._failure:
                on_failure()
                raise self._failure

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self._source.read(size or 0)
        except (OSError, ValueError) as error:
            self._failure = error
            return b""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return self._source.seek(offset % MAX_VIDEO_BYTES if whence == io.SEEK_SET else offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1


def _spliced(source: BinaryIO, start: int, offset: int, end: int) -> BinaryIO:
    """The raw stream that lies from `start` to `end`, entered at `offset`."""
    head, offset = recordings.entry(source, start, offset) if offset > start else (b"", offset)
    return cast(BinaryIO, _Spliced(source, head, offset, end))


class _Spliced(io.BufferedIOBase):
    """`head`, and then the source from `offset` to `end`."""

    def __init__(self, source: BinaryIO, head: bytes, offset: int, end: int) -> None:
        self._source, self._head = source, head
        self._shift, self._position = offset - len(head), 0
        self._size = end - self._shift

    def read(self, size: int | None = -1) -> bytes:
        content = self._head[self._position :][:size]
        if not content:
            self._source.seek(self._position + self._shift)
            content = self._source.read(max(min(size or 0, self._size - self._position), 0))
        self._position += len(content)
        return content

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position


def _open(source: BinaryIO, *options: int) -> cv2.VideoCapture:
    if not (isinstance(source, _Spliced) or recordings.is_video(source)):
        raise InputError(recordings.why_not_a_video(source))
    source.seek(0)
    capture = cv2.VideoCapture(cast(cv2.IStreamReader, _Stream(source)), cv2.CAP_FFMPEG, options)
    if not capture.isOpened():
        raise InputError(recordings.why_undecodable(source))
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_FRAME_PIXELS:
        raise InputError(f"The video's frames are over the limit of {MAX_FRAME_PIXELS // 10**6} megapixels.")
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)  # fields lie along the coded rows, so the turn comes last
    return capture


def _check_length(source: BinaryIO) -> None:
    """A recorder's header is often wrong, so the frames are counted, without being decoded."""
    packets = _open(source, cv2.CAP_PROP_FORMAT, -1)
    if all(packets.grab() for _ in range(MAX_FRAMES + 1)):
        raise _too_long()


def _too_long() -> InputError:
    return InputError(f"The video is over the limit of {MAX_FRAMES:,} frames. Export a part of it.")


def _next(capture: cv2.VideoCapture) -> np.ndarray | None:
    for _ in range(_FAILURES_AT_END):
        decoded, frame = capture.read()
        if decoded:
            return frame
    return None


def _frames(capture: cv2.VideoCapture) -> Iterator[np.ndarray]:
    while (frame := _next(capture)) is not None:
        yield frame
