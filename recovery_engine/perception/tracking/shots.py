"""Notices where a recording cuts or pauses, and whether anything in it has moved."""

from collections import deque

import cv2
import numpy as np

from recovery_engine.io.video import Frame

# A cut changes this share of a coarse grid by these levels, and this many times more than any recent frame.
_CUT_SHARE, _CUT_LEVELS, _CUT_SPIKE = 0.25, 16, 3
_GRID, _CHANGES_KEPT = 16, 12
_PAUSE_SECONDS, _PAUSE_GAPS, _FIRST_GAP_SECONDS = 2.0, 5, 2.0
# The smallest face that can be detected covers a cell of this many pixels, and noise averages out in it.
_CELL_PX, _MOVED_LEVELS = 8, 10


class Shot:
    """Tells a cut from motion, which changes one frame about as much as the last."""

    def __init__(self) -> None:
        self._last: Frame | None = None
        self._grid: np.ndarray = np.empty(0)
        self._searched: np.ndarray = np.empty(0)
        self._changes: deque[float] = deque(maxlen=_CHANGES_KEPT)
        self._gap = _FIRST_GAP_SECONDS

    def ends_before(self, frame: Frame) -> bool:
        """Each frame must be given, forwards or backwards."""
        last, earlier, step = self._last, self._grid, max(min(frame.image.shape[:2]) // (4 * _GRID), 1)
        sparse = cv2.resize(frame.image, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_NEAREST)
        self._last, self._grid = frame, cv2.resize(sparse, (_GRID, _GRID), interpolation=cv2.INTER_AREA)
        if last is None:
            return False
        change = float((cv2.absdiff(earlier, self._grid).max(2) > _CUT_LEVELS).mean())
        usual = max(self._changes, default=_CUT_SHARE)  # the first step may be that of a moving camera
        self._changes.append(change)
        usual_gap, self._gap = self._gap, abs((frame.seconds or 0) - (last.seconds or 0))
        is_paused = self._gap > max(_PAUSE_SECONDS, _PAUSE_GAPS * usual_gap)
        return (
            is_paused or frame.image.shape != last.image.shape or change > max(_CUT_SHARE, _CUT_SPIKE * usual)
        )

    def has_moved(self, image: np.ndarray) -> bool:
        """Since it was last said to have. A recorder mostly shows an empty scene, which needs no search."""
        size = [max(side // _CELL_PX, 1) for side in image.shape[1::-1]]
        cells = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        if cells.shape == self._searched.shape and cv2.absdiff(cells, self._searched).max() <= _MOVED_LEVELS:
            return False
        self._searched = cells
        return True
