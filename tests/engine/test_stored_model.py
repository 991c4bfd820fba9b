"""The face models in samples/stored, which every release must open."""

import numpy as np
import pytest

from recovery_engine import recover
from recovery_engine.model.face_model import load_model
from tests import stored


@pytest.mark.parametrize("path", stored.MODELS, ids=lambda path: path.stem)
def test_a_stored_face_model_recovers_a_face(path, portrait):
    head, model = portrait[30:200, 140:310], load_model(path)
    own, stock = recover(head, model=model), recover(head)
    assert own.files()["face.glb"].startswith(b"glTF")
    assert np.abs(own.recovery.vertices.mean(0) - stock.recovery.vertices.mean(0)).max() < 5  # millimetres
    assert own.summary()["yaw"] == pytest.approx(stock.summary()["yaw"], abs=5)
