import numpy as np
import pytest

from recovery_engine.solvers.likeness import GREATEST_LIKENESS, unit_rows, unlike_any_face
from recovery_engine.solvers.wksvd import wksvd


def likeness(rows, others):
    return np.abs(unit_rows(rows) @ unit_rows(others).T).max(1)


@pytest.mark.parametrize("seed", range(3))
def test_it_recovers_a_planted_dictionary_with_half_the_entries_missing(seed):
    rng = np.random.default_rng(seed)
    planted = unit_rows(rng.standard_normal((96, 64)))
    codes = rng.standard_normal((3000, 96)) * (rng.random((3000, 96)).argsort(1) < 4)
    w = rng.random((3000, 64)).argsort(1) < 32
    m = np.where(w, codes @ planted + 0.01 * rng.standard_normal(w.shape), np.nan)
    recovered = np.mean(likeness(planted, wksvd(m, w, 96, 4, 30, rng)) > 0.99)
    print(f"recovered {recovered:.1%} of the atoms")
    assert recovered >= 0.9


@pytest.mark.parametrize(("n", "d", "n_atoms"), [(20, 5, 8), (4, 30, 10), (30, 100, 60), (200, 5, 8)])
@pytest.mark.parametrize("n_nonzero", [1, 3, 20])
def test_no_atom_is_a_training_face(n, d, n_atoms, n_nonzero):
    rng = np.random.default_rng(0)
    m = rng.standard_normal((n, d))
    atoms = wksvd(m, rng.uniform(0.2, 1, m.shape), n_atoms, n_nonzero, 4, rng)
    assert atoms.shape == (n_atoms, d)
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, atol=1e-5)
    assert likeness(atoms, m).max() <= GREATEST_LIKENESS


def test_a_face_far_from_the_rest_gets_no_atom_of_its_own():
    rng = np.random.default_rng(1)
    m = rng.standard_normal((300, 100))
    m[0] *= 3
    assert likeness(wksvd(m, np.ones_like(m), 20, 3, 10, rng), m).max() < 0.9


@pytest.mark.parametrize("n_people", [1, 5])
def test_repeated_faces_do_not_become_atoms(n_people):
    rng = np.random.default_rng(2)
    m = np.repeat(rng.standard_normal((n_people, 20)), 10, axis=0)
    assert likeness(wksvd(m, np.ones_like(m), 8, 2, 6, rng), m).max() <= GREATEST_LIKENESS


def test_only_the_atoms_that_are_faces_are_turned():
    atoms = np.eye(6)[:2]
    turned = unlike_any_face(atoms, -3 * atoms[:1], np.random.default_rng(0))
    assert 0.97 < turned[0] @ atoms[0] <= GREATEST_LIKENESS
    np.testing.assert_array_equal(turned[1], atoms[1])


def test_it_reports_each_pass_repeats_with_its_seed_and_leaves_its_input_alone():
    m, w, passes = np.random.default_rng(3).standard_normal((20, 5), np.float32), np.ones((20, 5)), []
    m.flags.writeable = w.flags.writeable = False
    first = wksvd(m, w, 8, 2, 3, np.random.default_rng(0), lambda: passes.append(1))
    assert len(passes) == 3
    np.testing.assert_array_equal(first, wksvd(m, w, 8, 2, 3, np.random.default_rng(0)))


@pytest.mark.parametrize(
    ("shape", "n_atoms", "cause"),
    [
        ((3, 5), 2, "at least 4 faces"),
        ((9, 5), 0, "at least 1"),
        ((9, 1), 2, "few dimensions"),
        (9, 2, "n, d"),
    ],
)
def test_bad_input_is_refused(shape, n_atoms, cause):
    with pytest.raises(ValueError, match=cause):
        wksvd(np.ones(shape), np.ones(shape), n_atoms, 1, 1, np.random.default_rng(0))
