"""The peers of the matchers, each put together as its own manual shows."""

import functools
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from recovery_engine.errors import NoFaceError
from recovery_engine.geometry.window import Window
from recovery_engine.inputs import View, read_source
from recovery_engine.matching.interface import Matcher
from recovery_engine.perception import crops, networks
from recovery_engine.perception.face_network import required_network

_DLIB_SIDE, _DLIB_BOX = 200, 120


def stock_template(_: Matcher | None, view: View) -> np.ndarray:
    """YuNet and SFace alone. The first argument makes it a reading for `Reader.each`."""
    image = read_source(view.source)[0].pixels
    return _by_sface(image, *_central_face(image))


def outside_templates(image: np.ndarray) -> dict[str, np.ndarray]:
    """By each outside matcher that is installed. Empty if no face is found."""
    readers: dict[str, Callable[..., np.ndarray]] = {"sface": _by_sface}
    if find_spec("dlib") and find_spec("face_recognition_models"):
        readers["dlib"] = _by_dlib
    try:
        face = _central_face(image)
    except NoFaceError:
        return {}
    return {name: read(image, *face) for name, read in readers.items()}


def _central_face(image: np.ndarray) -> tuple[Window, np.ndarray]:
    frame = Window((image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2, max(image.shape[:2]))
    if not (found := networks.detect_with_points(image, frame)):
        raise NoFaceError("The stock matcher finds no face.")
    box, points = min(found, key=lambda face: np.hypot(face[0].x - frame.x, face[0].y - frame.y))
    return box, points + frame.size / networks.YUNET_SIDE / 2  # the manual takes them for centres of pixels


def _by_sface(image: np.ndarray, _: Window, points: np.ndarray) -> np.ndarray:
    return required_network()(crops.aligned_window(points).cut(image, crops.SIDE))


def _by_dlib(image: np.ndarray, box: Window, _: np.ndarray) -> np.ndarray:
    """In YuNet's box, since dlib's own detector misses most poor faces."""
    dlib, five_points, network = _dlib()
    window = Window(box.x, box.y + 0.08 * box.size, box.size * _DLIB_SIDE / _DLIB_BOX)
    crop, edges = (
        window.cut(image, _DLIB_SIDE),
        ((_DLIB_SIDE + sign * _DLIB_BOX) // 2 for sign in (-1, -1, 1, 1)),
    )
    return np.array(network.compute_face_descriptor(crop, five_points(crop, dlib.rectangle(*edges))))


@functools.cache
def _dlib() -> tuple[Any, Any, Any]:
    import dlib

    # The package is not imported, since it needs a part of setuptools that is gone.
    spec = find_spec("face_recognition_models")
    folder = Path(str(spec and spec.origin)).with_name("models")
    return (
        dlib,
        dlib.shape_predictor(str(folder / "shape_predictor_5_face_landmarks.dat")),
        dlib.face_recognition_model_v1(str(folder / "dlib_face_recognition_resnet_model_v1.dat")),
    )
