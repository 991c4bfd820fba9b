"""The device's answers against the host's."""

import numpy as np
import pytest

from recovery_engine.research.benchmarks import gpu
from recovery_engine.research.benchmarks.problems import synthetic
from recovery_engine.solvers import Basis
from recovery_engine.solvers.devices import device_of, to_host
from recovery_engine.solvers.likeness import GREATEST_LIKENESS, unit_rows, unlike_any_face
from recovery_engine.solvers.omp import weighted_omp
from recovery_engine.solvers.wgha import Subspace, hebbian_step
from recovery_engine.solvers.wksvd import wksvd


def test_host_and_device_arrays_do_not_mix(device):
    there = device.put(np.ones(3, np.float32))
    with pytest.raises((TypeError, ValueError, RuntimeError)):
        there + np.ones(3, np.float32)
    with pytest.raises((TypeError, ValueError, RuntimeError, BufferError)):
        np.asarray(there)


@pytest.mark.parametrize("size", [(6000, 150), (300, 70)], ids=["iterated", "direct"])
@pytest.mark.parametrize(("solve", "strength"), [(Basis.solve_l2, "ridge"), (Basis.solve_l1, "penalty")])
def test_a_solve_agrees_and_answers_where_it_was_asked(device, size, solve, strength):
    problem = synthetic(6, size)
    m, w, strength = np.where(problem.w > 0, problem.m, np.nan), problem.w, getattr(problem, strength)
    expected, basis = solve(Basis(problem.matrix), m, w, strength), Basis(device.put(problem.matrix))
    batch = solve(basis, device.put(m), device.put(w), strength)
    single = solve(basis, device.put(m[1]), device.put(w[1]), strength)
    assert device_of(batch) == device_of(single) == device
    np.testing.assert_allclose(to_host(batch), expected, atol=5e-3)
    np.testing.assert_allclose(to_host(single), expected[1], atol=5e-3)
    from_host = solve(basis, m, w, strength)
    assert isinstance(from_host, np.ndarray)
    np.testing.assert_allclose(basis.combine(from_host), expected @ problem.matrix.T, atol=1e-3)


def test_omp_agrees(device):
    problem = synthetic(5, (200, 80))
    arrays = problem.matrix.T.copy(), problem.m, problem.w * (np.arange(5) > 0)[:, None]
    codes = weighted_omp(*map(device.put, arrays), 6)
    assert device_of(codes) == device
    np.testing.assert_allclose(to_host(codes), weighted_omp(*arrays, 6), atol=1e-3)


def test_wgha_agrees_wherever_its_batches_come_from(device):
    problem, here = synthetic(64, (400, 70)), Subspace.random(8, 400, np.random.default_rng(0))
    there = here.on(device)
    for move in (device.put, np.asarray) * 3:
        here, there = (
            hebbian_step(here, problem.m, problem.w),
            hebbian_step(there, move(problem.m), move(problem.w)),
        )
    assert device_of(there.directions) == device
    expected, found = here.principal_components(), to_host(there.principal_components())
    np.testing.assert_allclose(found.T @ found, expected.T @ expected, atol=1e-3)


def test_wksvd_recovers_a_planted_dictionary(device):
    rng = np.random.default_rng(0)
    planted = unit_rows(rng.standard_normal((24, 32)))
    m = (rng.standard_normal((800, 24)) * (rng.random((800, 24)).argsort(1) < 2)) @ planted
    atoms = wksvd(device.put(m), device.put(1.0 * (rng.random(m.shape) < 0.7)), 24, 2, 20, rng)
    assert device_of(atoms) == device
    assert np.mean(np.abs(planted @ to_host(atoms).T).max(1) > 0.97) >= 0.8


def test_an_atom_that_is_a_face_is_turned_away(device):
    faces = device.put(np.eye(6, dtype=np.float32)[:2])
    atoms = unlike_any_face(faces, faces, np.random.default_rng(0))
    assert device_of(atoms) == device
    assert 0.97 < to_host(atoms).max() <= GREATEST_LIKENESS


def test_the_benchmark_runs_and_its_answers_agree(device):
    """It raises where an objective is worse than the host's. A stand-in's times mean nothing."""
    if device.name.startswith("cuda"):
        rows = gpu.time_device(device, synthetic(gpu.N_FACES))
        print(device.name, *rows, sep="\n")
    else:
        rows = gpu.time_device(device, synthetic(4, (2000, 130)), epoch_faces=10)
    assert [row["work"] for row in rows] == ["l2", "l2", "l1", "l1", "WGHA epoch"]
