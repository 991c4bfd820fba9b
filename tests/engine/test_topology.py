"""The engine on a second mesh: few scattered vertices on a chart of another size, and fewer landmarks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import Delaunay

from recovery_engine import recover
from recovery_engine.export.glb import decode_glb
from recovery_engine.geometry.fields import sample
from recovery_engine.model import colour, schemes
from recovery_engine.model.colour import TextureModel
from recovery_engine.model.face_model import load_model, save_model
from recovery_engine.model.modes import Modes
from recovery_engine.model.schemes import LandmarkSet
from recovery_engine.model.shape import Drift
from recovery_engine.model.topology import N_LEVELS, Topology

MARGIN = 7


def scattered(topology, n_points, rng):
    """Places on the chart that are not whole numbers, in mirrored pairs."""
    left = topology.chart[(topology.uv[:, 0] < 0.49) & (topology.to_border > 1.5)]
    half = rng.choice(left, n_points // 2, replace=False) + rng.uniform(-0.4, 0.4, (n_points // 2, 2))
    return np.vstack([half, half * [-1, 1] + [topology.side - 1, 0]])


@pytest.fixture(scope="module")
def tiny_model(model, tmp_path_factory):
    rng, old, shape = np.random.default_rng(0), model.topology, model.shape
    places = scattered(old, 1600, rng)

    def resampled(values):
        return sample(old.to_picture(values), places)

    def at_nearest(values):
        return old.to_picture(values)[*places.round().astype(int).T[::-1]].astype(values.dtype)

    chosen = np.union1d(schemes.IBUG, np.arange(0, schemes.N_LANDMARKS, 9))
    source = rng.permutation(np.union1d(chosen, old.landmark_mirror[chosen]))
    triangles = Delaunay(places).simplices[:, ::-1]
    topology = Topology(
        side=old.side + 2 * MARGIN,
        chart=places + MARGIN,
        triangles=triangles[np.ptp(places[triangles], axis=1).max(1) < 25],
        level=np.tile(rng.choice(N_LEVELS, len(places) // 2, p=[0.02, 0.05, 0.13, 0.4, 0.4]) + 1, 2),
        components=at_nearest(old.components),
        eyes=at_nearest(old.eyes),
        nostrils=at_nearest(old.nostrils),
        landmarks=old.landmarks[source] + MARGIN,
        landmark_set=LandmarkSet(source),
    )
    surface = Modes(
        resampled(shape.surface.mean),
        np.array([resampled(mode) for mode in shape.surface.identity]),
        np.array([resampled(mode) for mode in shape.surface.expression]),
    )
    mean, *components = (
        colour.pack(resampled(colour.unpack(row, old)), topology)
        for row in (model.texture.mean, *model.texture.components[:20])
    )
    tiny = replace(
        shape,
        topology=topology,
        surface=surface,
        landmarks=shape.landmarks.at(source),
        drift=Drift(shape.drift.table[:, :, source]),
    )
    path = tmp_path_factory.mktemp("model") / "tiny.npz"
    save_model(path, tiny, TextureModel(mean, np.array(components), np.eye(20), np.zeros((8, 8))), {})
    return load_model(path)


def test_a_chart_is_interpolated_between_scattered_vertices(tiny_model):
    topology = tiny_model.topology
    rows, columns = np.nonzero(topology.covered)
    errors = np.abs(topology.to_picture(topology.chart)[rows, columns] - np.column_stack([columns, rows]))
    assert errors.max() <= 0.5  # a cell that holds a vertex takes that vertex's value
    assert np.median(errors) < 1e-4


@pytest.mark.parametrize("is_masked", [False, True])
def test_a_recovery_on_another_mesh_and_landmark_set_finds_the_same_face(
    tiny_model, head_shot, lower_face, is_masked
):
    mask = lower_face if is_masked else None
    usual, tiny = (recover(head_shot, mask=mask, model=model) for model in (None, tiny_model))
    assert len(decode_glb(tiny.files()["face.glb"]).alone.vertices) == 1600
    assert len(tiny.landmarks()) < 200
    expected, found = usual.summary(), tiny.summary()
    # A third of the landmarks fix the pose less well, but still within the fit's own error of a few degrees.
    # With the lower face hidden too, pitch is left to its prior.
    angles = ["yaw", "roll"] + ["pitch"] * (not is_masked)
    assert [found[angle] for angle in angles] == pytest.approx([expected[angle] for angle in angles], abs=4)
    gaps = np.linalg.norm(np.subtract(found["landmarks"], expected["landmarks"]), axis=1)
    upper_face = np.r_[17:27, 36:48]  # hidden points are each model's own guess
    assert (gaps[upper_face] if is_masked else gaps).mean() < 0.03 * expected["eye_distance_px"]
    pictures = [each.render(side=128)[32:96, 40:88].ravel() for each in (usual, tiny)]
    assert np.corrcoef(pictures)[0, 1] > 0.9
