import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp

from recovery_engine.solvers.omp import weighted_omp


def test_it_agrees_with_scikit_learn_on_the_weighted_atoms():
    rng = np.random.default_rng(0)
    atoms, m = rng.standard_normal((50, 30)), rng.standard_normal((140, 30))
    w = rng.random(m.shape) * (rng.random(m.shape) < 0.8)
    codes = weighted_omp(atoms, np.where(w > 0, m, np.nan), w, 6)
    for code, face, weights in zip(codes, m, w, strict=True):
        lengths = np.linalg.norm(atoms * weights, axis=1)
        peer = orthogonal_mp((atoms * weights).T / lengths, face * weights, n_nonzero_coefs=6)
        np.testing.assert_allclose(code, peer / lengths, atol=1e-4)


def test_it_stops_when_a_face_is_fitted():
    atoms = np.random.default_rng(1).standard_normal((8, 5))
    m, w = np.array([2 * atoms[0], np.ones(5), np.ones(5)]), np.array([[1] * 5, [1, 1, 0, 0, 0], [0] * 5])
    codes = weighted_omp(atoms, m, w, 20)
    assert np.count_nonzero(codes, axis=1).tolist() == [1, 2, 0]
    np.testing.assert_allclose(w * (codes @ atoms), w * m, atol=1e-5)


@pytest.mark.parametrize(("d", "n_nonzero", "cause"), [(3, 1, "d = 4"), (4, 0, "at least one")])
def test_bad_input_is_refused(d, n_nonzero, cause):
    with pytest.raises(ValueError, match=cause):
        weighted_omp(np.eye(d), np.ones((2, 4)), np.ones((2, 4)), n_nonzero)
