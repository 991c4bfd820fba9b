"""One call of each pretrained network on a window of a photo."""

import functools
import os
import threading
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from scipy.special import expit

from recovery_engine.geometry.window import Window
from recovery_engine.perception import store

INPUT_SIDE = 192
_ANCHORS_ACROSS = 48
YUNET_SIDE = _SEGMENTER_SIDE = 256
_LOWEST_SCORE = 0.3
_MOST_THREADS = 2

# A network may not be called from two threads at once.
_lock = threading.Lock()


@dataclass(frozen=True)
class Detection(Window):
    """A square box around a face, turned with it."""

    score: float = 1.0


def roll_of(right_eye: np.ndarray, left_eye: np.ndarray, mouth: np.ndarray) -> float:
    """From the eye line and the midline together: on a turned face the eye line is short and slanted."""
    midline = mouth - (right_eye + left_eye) / 2
    across, down = left_eye - right_eye + np.array([midline[1], -midline[0]])
    return float(np.degrees(np.arctan2(-down, across)))


def detect(image: np.ndarray, window: Window) -> list[Detection]:
    """The boxes that MediaPipe's detector proposes, several for each face."""
    boxes, logits = _run(store.DETECTOR, window.cut(image, INPUT_SIDE) / np.float32(127.5) - 1)
    scores = expit(logits.ravel())
    found = []
    for anchor in np.flatnonzero(scores > _LOWEST_SCORE):
        cell = (np.array(divmod(anchor, _ANCHORS_ACROSS))[::-1] + 0.5) / _ANCHORS_ACROSS
        centre, size, right_eye, left_eye, _, mouth = boxes[0, anchor, :12].reshape(6, 2) / INPUT_SIDE
        roll = roll_of(right_eye, left_eye, mouth)
        found.append(_placed(window, cell + centre, size.max(), roll, scores[anchor]))
    return found


def detect_degraded(image: np.ndarray, window: Window) -> list[Detection]:
    """The boxes that YuNet proposes. None if this machine does not have it."""
    return [box for box, _ in detect_with_points(image, window)]


def detect_with_points(
    image: np.ndarray, window: Window, side: int = YUNET_SIDE
) -> list[tuple[Detection, np.ndarray]]:
    """YuNet's boxes, each with the (5, 2) photo pixels of its eyes, nose and mouth corners."""
    found = []
    for row in run_yunet(window.cut(image, side)):
        corner, size, *points = row[:14].reshape(7, 2) / side
        roll = roll_of(points[0], points[1], np.mean(points[3:], 0))
        box = _placed(window, corner + size / 2, size.mean(), roll, row[14])
        found.append((box, window.to_photo(np.array(points))))
    return found


def detected_points(image: np.ndarray, face: Window, side: int = YUNET_SIDE) -> np.ndarray | None:
    """YuNet's (5, 2) points for the face in this box, if it sees one there."""
    upright = face.roll if abs(face.roll) > 50 else 0
    found = detect_with_points(image, Window(face.x, face.y, 2.5 * face.size, upright), side)
    near = [
        (box.score, points)
        for box, points in found
        if np.hypot(box.x - face.x, box.y - face.y) < face.size / 2
    ]
    return max(near, key=lambda pair: pair[0])[1] if near else None


def run_yunet(pixels: np.ndarray) -> np.ndarray:
    """(n, 15) for each face its corner, size, five points and score. None if this machine lacks YuNet."""
    yunet, lock = _yunet(pixels.shape[1::-1])
    with lock:
        rows = yunet.detect(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1] if yunet else None
    return np.empty((0, 15), np.float32) if rows is None else rows


def has_yunet() -> bool:
    return _yunet((YUNET_SIDE, YUNET_SIDE))[0] is not None


def locate_landmarks(image: np.ndarray, window: Window) -> tuple[np.ndarray, float]:
    """(468, 2) photo pixels, and the network's confidence, 0 to 1, that the window frames a face."""
    points, logit = _run(store.LANDMARKER, window.cut(image, INPUT_SIDE) / np.float32(255))
    return window.to_photo(points.reshape(-1, 3)[:, :2] / INPUT_SIDE), float(expit(logit.item()))


def segment_person(image: np.ndarray, window: Window) -> np.ndarray:
    """A square map of the window: the confidence, 0 to 1, that each pixel shows a person."""
    pixels = window.cut(image, _SEGMENTER_SIDE, cv2.BORDER_REPLICATE) / np.float32(255)
    return _run(store.SEGMENTER, pixels)[0][0, ..., 0]


def hashes() -> dict[str, str]:
    """The SHA-256 of each network in use, by file name."""
    used = [*store.REQUIRED, store.YUNET] if has_yunet() else store.REQUIRED
    return {network.name: network.sha256 for network in used}


def _placed(window: Window, centre: np.ndarray, size: float, roll: float, score: float) -> Detection:
    x, y = window.to_photo(centre).tolist()
    return Detection(x, y, float(size * window.size), (window.roll + roll + 180) % 360 - 180, float(score))


def _run(network: store.Network, pixels: np.ndarray) -> list[np.ndarray]:
    with _lock:
        interpreter = _interpreter(network)
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], pixels[None])
        interpreter.invoke()
        return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


@functools.cache
def _interpreter(network: store.Network) -> Interpreter:
    # As many as OpenCV has, which is 1 in the processes of a batch.
    n_threads = min(cv2.getNumThreads(), _MOST_THREADS)
    interpreter = Interpreter(model_content=store.require(network).read_bytes(), num_threads=n_threads)
    # LiteRT announces its delegate straight to descriptor 2, among the messages about bad inputs.
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        interpreter.allocate_tensors()
    finally:
        os.dup2(saved, 2)
        os.close(saved)
    return interpreter


@functools.lru_cache(maxsize=4)
def _yunet(size: tuple[int, int]) -> tuple[cv2.FaceDetectorYN | None, threading.Lock]:
    """One for each size of input, since a change of size costs more than a small detection."""
    path = store.find(store.YUNET)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    return cv2.FaceDetectorYN.create(str(path), "", size, _LOWEST_SCORE) if path else None, threading.Lock()
