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

# Neither runtime may be called from two threads at once.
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


def detect_with_points(image: np.ndarray, window: Window) -> list[tuple[Detection, np.ndarray]]:
    """YuNet's boxes, each with the (5, 2) photo pixels of its eyes, nose and mouth corners."""
    pixels = window.cut(image, YUNET_SIDE)[..., ::-1].copy()
    with _lock:
        yunet = _yunet()
        rows = yunet.detect(pixels)[1] if yunet else None
    found = []
    for row in [] if rows is None else rows:
        corner, size, *points = row[:14].reshape(7, 2) / YUNET_SIDE
        roll = roll_of(points[0], points[1], np.mean(points[3:], 0))
        box = _placed(window, corner + size / 2, size.mean(), roll, row[14])
        found.append((box, window.to_photo(np.array(points))))
    return found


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
    used = [*store.REQUIRED, store.YUNET] if _yunet() else store.REQUIRED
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


@functools.cache
def _yunet() -> cv2.FaceDetectorYN | None:
    path = store.find(store.YUNET)
    if path is None:
        return None
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    return cv2.FaceDetectorYN.create(str(path), "", (YUNET_SIDE, YUNET_SIDE), _LOWEST_SCORE)
