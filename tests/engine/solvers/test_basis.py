import numpy as np
import pytest
from sklearn.linear_model import Lasso, Ridge

from recovery_engine.solvers import Basis

SOLVERS = [Basis.solve_l1, Basis.solve_l2]


def problem(d=120, k=30):
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((d, k)).astype(np.float32)
    m = (rng.standard_normal((3, k)) * (rng.random((3, k)) < 0.3)) @ matrix.T + rng.standard_normal((3, d))
    return matrix, m, rng.random((3, d)) * (rng.random((3, d)) < 0.7)


@pytest.mark.parametrize(("d", "k"), [(120, 30), (40, 60), (7000, 10)])
def test_l2_agrees_with_ridge(d, k):
    matrix, m, w = problem(d, k)
    peer = Ridge(2.0, fit_intercept=False).fit(matrix.astype(float), m[0], sample_weight=w[0] ** 2)
    np.testing.assert_allclose(Basis(matrix).solve_l2(m[0], w[0], 2.0), peer.coef_, atol=1e-4)


@pytest.mark.parametrize(("d", "k"), [(120, 30), (40, 60)])
def test_l1_agrees_with_lasso(d, k):
    matrix, m, w = problem(d, k)
    peer = Lasso(2.0 / d, fit_intercept=False, tol=1e-12, max_iter=10**5).fit(
        w[0, :, None] * matrix, w[0] * m[0]
    )
    c = Basis(matrix).solve_l1(m[0], w[0], 2.0)
    np.testing.assert_allclose(c, peer.coef_, atol=1e-4)
    np.testing.assert_array_equal(c != 0, peer.coef_ != 0)


@pytest.mark.parametrize("solve", SOLVERS)
def test_with_no_prior_too_few_entries_give_the_shortest_exact_fit(solve):
    matrix, m, w = problem(20, 60)
    shortest = np.linalg.pinv(matrix[w[0] > 0]) @ m[0, w[0] > 0]
    np.testing.assert_allclose(solve(Basis(matrix), m[0], 1.0 * (w[0] > 0), 0), shortest, atol=1e-3)


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_batch_is_its_faces_one_by_one(solve):
    matrix, m, w = problem()
    basis = Basis(matrix)
    batch = solve(basis, m, w, 1.0)
    assert batch.dtype == np.float32
    np.testing.assert_array_equal(batch, [solve(basis, *face, 1.0) for face in zip(m, w, strict=True)])
    assert solve(basis, m[:0], w[:0], 1.0).shape == (0, 30)


@pytest.mark.parametrize("solve", SOLVERS)
def test_an_entry_of_weight_0_is_not_read(solve):
    matrix, m, w = problem()
    basis = Basis(matrix)
    np.testing.assert_array_equal(solve(basis, np.where(w > 0, m, np.nan), w, 1.0), solve(basis, m, w, 1.0))
    assert not solve(basis, m, 0 * w, 1.0).any()


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    ("m", "w", "strength", "cause"),
    [
        (np.ones(5), np.ones(5), 1, "d = 4"),
        (np.ones((2, 4)), np.ones(4), 1, "d = 4"),
        (np.ones((1, 2, 4)), np.ones((1, 2, 4)), 1, "d = 4"),
        (np.full(4, np.nan), np.ones(4), 1, "finite"),
        (np.ones(4), np.full(4, np.inf), 1, "finite"),
        (np.ones(4), np.ones(4), -1, "negative"),
        (np.ones(4), np.ones(4), np.nan, "finite"),
    ],
)
def test_bad_input_is_refused(solve, m, w, strength, cause):
    with pytest.raises(ValueError, match=cause):
        solve(Basis(np.eye(4)), m, w, strength)


def test_a_basis_is_a_matrix():
    with pytest.raises(ValueError, match="matrix"):
        Basis(np.ones(4))
