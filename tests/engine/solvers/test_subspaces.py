import numpy as np
import pytest
from scipy.linalg import subspace_angles

from recovery_engine.errors import InputError
from recovery_engine.research.evaluation.low_rank import evaluate_low_rank
from recovery_engine.solvers.variable_projection import polish, weighted_rms
from recovery_engine.solvers.wgha import Subspace, hebbian_step


def test_wgha_recovers_a_planted_subspace_and_its_spread_with_half_the_entries_missing():
    rng = np.random.default_rng(0)
    planted, spreads = np.linalg.qr(rng.standard_normal((200, 4)))[0].T, np.array([8, 4, 2, 1])
    subspace = Subspace.random(4, 200, rng)
    for _ in range(200):
        w = (rng.random((64, 200)) < 0.5).astype(np.float32)
        m = np.where(w > 0, (rng.standard_normal((64, 4)) * spreads) @ planted, 100).astype(np.float32)
        subspace = hebbian_step(subspace, m, w)
    components = subspace.principal_components()
    assert np.degrees(subspace_angles(components.T, planted.T).max()) < 1
    np.testing.assert_allclose(np.abs((components * planted).sum(1)), spreads, rtol=0.1)
    np.testing.assert_allclose(subspace.directions @ subspace.directions.T, np.eye(4), atol=1e-5)


def test_on_complete_data_the_polish_reaches_the_error_of_the_svd():
    rng = np.random.default_rng(1)
    m, w = rng.standard_normal((40, 12)), np.ones((40, 12))
    least = np.sqrt((np.linalg.svd(m, compute_uv=False)[3:] ** 2).sum() / m.size)
    assert weighted_rms(polish(rng.standard_normal((3, 12)), m, w), m, w) == pytest.approx(least, rel=1e-5)


def test_the_polish_recovers_a_planted_subspace_though_some_rows_are_hardly_seen():
    rng = np.random.default_rng(2)
    planted, w = rng.standard_normal((3, 20)), rng.uniform(0.2, 1, (80, 20)) * (rng.random((80, 20)) < 0.5)
    w[0], w[1, 1:] = 0, 0
    m = np.where(w > 0, rng.standard_normal((80, 3)) @ planted, np.nan)
    assert subspace_angles(polish(rng.standard_normal((3, 20)), m, w).T, planted.T).max() < 1e-6


def test_the_evaluation_reaches_the_noise_in_a_planted_matrix(tmp_path, monkeypatch):
    monkeypatch.setattr("recovery_engine.research.evaluation.low_rank._HEBBIAN_STEPS", 150)
    rng = np.random.default_rng(3)
    noise, w = 0.1 * rng.standard_normal((10, 40)), rng.random((10, 40)) < 0.7
    m = rng.standard_normal((10, 2)) @ rng.standard_normal((2, 40)) + noise
    np.savez(tmp_path / "planted.npz", M=m * w, W=w, rank=2)
    (row,) = evaluate_low_rank(tmp_path)
    assert (row["name"], row["rank"], row["starts_near_best"]) == ("planted", 2, 10)
    assert 0.06 < row["polished_rms"] <= row["wgha_rms"] < np.sqrt(np.mean(noise[w] ** 2))


@pytest.mark.parametrize(
    "arrays",
    [{"M": np.eye(3)}, {"M": np.eye(3), "W": np.eye(2), "rank": 1}, {"M": [[1]], "W": [[1]], "rank": 2}],
)
def test_the_evaluation_names_what_it_cannot_use(tmp_path, arrays):
    with pytest.raises(InputError, match=r"no \.npz"):
        evaluate_low_rank(tmp_path)
    np.savez(tmp_path / "broken.npz", **arrays)
    with pytest.raises(InputError, match="broken"):
        evaluate_low_rank(tmp_path)
