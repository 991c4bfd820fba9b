"""Problems large enough that `Basis` iterates."""

import numpy as np
import pytest

from recovery_engine.research.benchmarks.problems import synthetic
from recovery_engine.solvers import Basis, lasso_from_gram, ridge_from_gram
from recovery_engine.solvers.weighted import WeightedBatch
from recovery_engine.solvers.wgha import Subspace, hebbian_step


@pytest.fixture(autouse=True)
def _iterating_for_one_face_too(monkeypatch):
    monkeypatch.setattr("recovery_engine.solvers.basis._FEWEST_UNKNOWNS", 0)


@pytest.fixture(scope="module")
def problem():
    return synthetic(4, (8000, 200))


def excesses(matrix, m, w, ridge, penalty):
    """Of the two objectives, over those of the exact solvers in double precision."""
    design, target, basis = (w[:, None] * matrix).astype(float), (w * m).astype(float), Basis(matrix)
    equations = design.T @ design, target @ design

    def l2(c):
        return np.sum((target - design @ c) ** 2) + ridge * c @ c

    def l1(c):
        return np.sum((target - design @ c) ** 2) / 2 + penalty * np.abs(c).sum()

    return (
        l2(basis.solve_l2(m, w, ridge)) / l2(ridge_from_gram(*equations, ridge)) - 1,
        l1(basis.solve_l1(m, w, penalty)) / l1(lasso_from_gram(*equations, penalty)) - 1,
    )


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_scattered_weights_need_no_gram_matrix_of_their_own(problem, scale, monkeypatch):
    monkeypatch.delattr(Basis, "normal_equations")
    strengths = problem.ridge * scale**2, problem.penalty * scale**2
    assert max(excesses(problem.matrix, problem.m[0], problem.w[0] * np.float32(scale), *strengths)) < 1e-5


@pytest.mark.parametrize("seed", range(8))
def test_a_poor_guide_still_gives_the_minimum(seed):
    """Local atoms of very unequal lengths, some repeated or empty, of which a mask hides many outright."""
    rng, places = np.random.default_rng(seed), np.linspace(0, 1, 3000)[:, None]
    bumps = np.exp(-(((places - rng.random(150)) / 10 ** rng.uniform(-2.5, -0.5)) ** 2))
    matrix = (bumps * rng.normal(seed % 2, 1, bumps.shape) * 10 ** rng.uniform(-2, 0, 150)).astype(np.float32)
    matrix[:, 1], matrix[:, 2] = matrix[:, 0], 0
    m = (matrix @ rng.standard_normal(150) + 0.05 * rng.standard_normal(3000)).astype(np.float32)
    w = np.where(places[:, 0] < rng.uniform(0.2, 0.8), 1, (seed % 3) * 0.01).astype(np.float32)
    assert max(excesses(matrix, m, w, 10 ** rng.uniform(-3, 0), 10 ** rng.uniform(-3, 0))) < 1e-4


@pytest.mark.parametrize("solve", [Basis.solve_l1, Basis.solve_l2])
def test_an_unseen_or_blank_face_spoils_no_other_in_its_batch(problem, solve):
    m, w, basis = problem.m.copy(), problem.w.copy(), Basis(problem.matrix)
    m[1], w[1], m[2] = np.nan, 0, 0
    batch = solve(basis, m, w, 0.01)
    assert not batch[1:3].any()
    np.testing.assert_allclose(batch[3], solve(basis, m[3], w[3], 0.01), atol=2e-3)


def test_a_batch_that_does_not_fit_in_memory_is_split(problem, monkeypatch):
    basis, make = Basis(problem.matrix), WeightedBatch.__init__
    whole, room = basis.solve_l2(problem.m, problem.w, problem.ridge), [1]

    def cramped(self, matrix, m, w):
        if len(m) > room[0]:
            raise MemoryError
        make(self, matrix, m, w)

    monkeypatch.setattr(WeightedBatch, "__init__", cramped)
    np.testing.assert_allclose(basis.solve_l2(problem.m, problem.w, problem.ridge), whole, atol=2e-3)
    room[0] = 0
    with pytest.raises(MemoryError):
        basis.solve_l2(problem.m, problem.w, problem.ridge)


def test_wgha_takes_the_same_step_in_pieces(problem, monkeypatch):
    from recovery_engine.solvers import wgha

    start, project = Subspace.random(3, 8000, np.random.default_rng(0)), wgha.project
    whole = hebbian_step(start, problem.m, problem.w)

    def cramped(directions, m, *others):
        if len(m) > 1:
            raise MemoryError
        return project(directions, m, *others)

    monkeypatch.setattr(wgha, "project", cramped)
    np.testing.assert_allclose(
        hebbian_step(start, problem.m, problem.w).directions, whole.directions, atol=1e-4
    )
