import json

import numpy as np
import pytest

from recovery_engine.errors import ModelError
from recovery_engine.geometry.mesh import vertex_areas
from recovery_engine.model import colour, schemes
from recovery_engine.model.face_model import DEFAULT_MODEL_FILE, load_model, save_model


def test_the_grid_is_even_symmetric_and_in_five_nested_levels(model):
    topology, mean = model.topology, model.shape.surface.mean
    assert topology.n_vertices == pytest.approx(17_700, rel=0.02)
    counts = np.bincount(topology.level)[1:].cumsum()
    assert np.allclose(counts[1:] / counts[:-1], [4] * 4, rtol=0.05)
    assert np.array_equal(topology.mirror[topology.mirror], np.arange(topology.n_vertices))
    assert np.percentile(np.abs(mean[topology.mirror] * [-1, 1, 1] - mean), 99) < 1
    low, high = np.percentile(vertex_areas(mean, topology.triangles), [10, 90])
    assert high / low < 2.5
    assert schemes.eye_distance(model.shape.landmarks.mean) == pytest.approx(63, abs=1.5)


def test_colours_survive_packing_and_mirror_with_the_face(model):
    topology = model.topology
    values = np.column_stack([topology.uv, topology.uv.prod(1)])
    packed = colour.pack(values, topology)
    assert np.abs(colour.unpack(packed, topology) - values).max() < 0.02
    assert np.array_equal(
        packed[colour.mirror_order(topology)], colour.pack(values[topology.mirror], topology)
    )


def test_the_shipped_model_is_small_and_survives_saving(model, tmp_path):
    assert DEFAULT_MODEL_FILE.stat().st_size <= 30_000_000
    save_model(tmp_path / "copy.npz", model.shape, model.texture, {})
    copy = load_model(tmp_path / "copy.npz")
    assert np.allclose(copy.texture.components, model.texture.components, atol=1e-6)
    assert np.array_equal(copy.shape.surface.identity, model.shape.surface.identity)


def rewritten(tmp_path, **changes):
    with np.load(DEFAULT_MODEL_FILE) as file:
        np.savez(tmp_path / "model.npz", **(dict(file) | changes))
    return tmp_path / "model.npz"


@pytest.mark.parametrize(
    "changes",
    [
        {"manifest": np.array([{"pickled": 1}], object)},
        {"triangles": np.array([[0, 1, 10**6]])},
        {"texture_mean": np.zeros(5, np.float32)},
        {"drift": np.full((11, 5, 468, 3), np.nan, np.float32)},
    ],
)
def test_a_damaged_model_is_refused(tmp_path, changes):
    with pytest.raises(ModelError, match="not a face model"):
        load_model(rewritten(tmp_path, **changes))


def test_a_later_format_asks_for_an_upgrade(model, tmp_path):
    with pytest.raises(ModelError, match="later version"):
        load_model(rewritten(tmp_path, manifest=json.dumps(model.manifest | {"format_version": 99})))
