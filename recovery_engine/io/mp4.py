"""The mirror flag of an MP4 or MOV file, which OpenCV and MediaInfo both take for a turn."""

import io
import itertools
import math
import struct
from collections.abc import Iterator
from typing import BinaryIO

_MOST_BOXES = 1000
# A track header ends with its matrix of nine numbers, its width and its height.
_HEADER_END = struct.Struct(">9iII")


def mirrored_turn(source: BinaryIO) -> tuple[int, bool] | None:
    """Of a mirrored picture, the clockwise turn that comes before the mirroring, and True."""
    spans = [(0, source.seek(0, io.SEEK_END))]
    for kind in (b"moov", b"trak", b"tkhd"):
        boxes = (box for span in spans for box in itertools.islice(_boxes(source, *span), _MOST_BOXES))
        spans = list(itertools.islice((span for name, span in boxes if name == kind), _MOST_BOXES))
    for start, end in spans:
        if end - start >= _HEADER_END.size:
            source.seek(end - _HEADER_END.size)
            a, b, _, c, d, *_, width, _ = _HEADER_END.unpack(source.read(_HEADER_END.size))
            if width:  # a sound track has none
                return (round(math.atan2(b, -a) / (math.pi / 2)) % 4 * 90, True) if a * d < b * c else None
    return None


def _boxes(source: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, tuple[int, int]]]:
    """The name of each box in this span, and the span of its content."""
    while start + 16 <= end:
        source.seek(start)
        size, name, large_size = struct.unpack(">I4sQ", source.read(16))
        header, size = (16, large_size) if size == 1 else (8, size or end - start)
        if not header <= size <= end - start:
            return
        yield name, (start + header, start + size)
        start += size
