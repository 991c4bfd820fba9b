import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Lasso

from recovery_engine.solvers import Basis, lasso_from_gram, ridge_from_gram
from recovery_engine.solvers.augmented_lagrangian import augmented_lagrangian_l1


def assert_minimum(gram, target, penalty):
    """The optimality conditions, which for a convex problem are a proof."""
    c = lasso_from_gram(gram, target, penalty)
    pull, slack = target - gram @ c, 1e-6 * np.abs(target).max()
    assert np.abs(pull).max() <= penalty + slack
    np.testing.assert_allclose(pull[c != 0], penalty * np.sign(c[c != 0]), rtol=0, atol=slack)
    return c


@pytest.mark.parametrize("share", [0.3, 0.01])
def test_a_large_dictionary_of_correlated_atoms(share):
    rng = np.random.default_rng(0)
    columns = (
        rng.standard_normal((400, 601), np.float32) / np.sqrt(np.arange(1, 401, dtype=np.float32))[:, None]
    )
    gram, target = Basis(columns[:, 1:]).normal_equations(columns[:, 0], rng.random(400, np.float32))
    assert 0 < np.count_nonzero(assert_minimum(gram, target, share * np.abs(target).max())) < 400


@given(st.integers(0, 999), st.integers(1, 20), st.integers(4, 40), st.floats(-5, 0.2), st.integers(-6, 6))
def test_repeated_empty_and_dependent_atoms_at_any_scale(seed, d, k, log_share, log_scale):
    rng = np.random.default_rng(seed)
    matrix = rng.standard_normal((d, k)) * 10.0**log_scale
    matrix[:, 1], matrix[:, 2], matrix[:, 3] = matrix[:, 0], 0, -matrix[:, 0]
    gram, target = Basis(matrix).normal_equations(rng.standard_normal(d, np.float32), np.ones(d, np.float32))
    assert assert_minimum(gram, target, 10**log_share * np.abs(target).max())[2] == 0


@pytest.mark.parametrize(("d", "k", "penalty"), [(80, 25, 3.0), (30, 50, 1.0), (30, 50, 0.1), (30, 50, 1e3)])
def test_the_augmented_lagrangian_agrees_with_the_fast_solver_and_lasso(d, k, penalty):
    rng = np.random.default_rng(1)
    matrix, m, w = rng.standard_normal((d, k)), rng.standard_normal(d), rng.random(d) * (rng.random(d) < 0.8)
    peer = Lasso(penalty / d, fit_intercept=False, tol=1e-12, max_iter=10**5).fit(w[:, None] * matrix, w * m)
    reference = augmented_lagrangian_l1(matrix, np.where(w > 0, m, np.nan), w, penalty)
    np.testing.assert_allclose(reference, peer.coef_, atol=1e-5)
    np.testing.assert_allclose(reference, Basis(matrix).solve_l1(m, w, penalty), atol=1e-4)


def test_basis_pursuit_recovers_a_sparse_code_from_half_the_entries():
    rng = np.random.default_rng(2)
    matrix, code = rng.standard_normal((60, 80)), np.zeros(80)
    code[[3, 40, 77]] = 1, -2, 0.5
    found = augmented_lagrangian_l1(matrix, matrix @ code, np.arange(60) % 2, 0)
    np.testing.assert_allclose(found, code, atol=1e-6)


@pytest.mark.parametrize("solve", [lasso_from_gram, ridge_from_gram])
def test_a_bad_gram_matrix_is_refused(solve):
    with pytest.raises(ValueError, match=r"\(k, k\)"):
        solve(np.eye(3), np.ones(4), 0.1)
    with pytest.raises(ValueError, match="finite"):
        solve(np.full((3, 3), np.nan), np.ones(3), 0.1)


def test_a_problem_with_no_minimum_is_refused():
    with pytest.raises(ValueError, match="semi-definite"):
        lasso_from_gram(-np.eye(3), np.ones(3), 0.1)
