"""The solvers and WGHA on a GPU, beside the CPU. Imports nothing but NumPy and SciPy."""

import itertools
from collections.abc import Callable

import numpy as np

from recovery_engine.research.benchmarks.problems import Problem
from recovery_engine.research.benchmarks.timing import Row, best_time, checked_excess
from recovery_engine.solvers import Basis
from recovery_engine.solvers.devices import HOST, Array, Device, to_host
from recovery_engine.solvers.wgha import Subspace, hebbian_step

N_FACES, EPOCH_FACES = 1024, 37_000
_HOST_FACES, _WGHA_BATCH = 16, 256


def time_device(device: Device, problem: Problem, epoch_faces: int = EPOCH_FACES) -> list[Row]:
    """Faces start on the device. A time runs until the answer is on the host, so all work is in it."""
    host, basis = Basis(problem.matrix), Basis(device.put(problem.matrix))
    m, w = device.put(problem.m), device.put(problem.w)

    def rows_of(
        norm: str,
        solve: Callable[[Basis, Array, Array], Array],
        objective: Callable[[np.ndarray, int], float],
    ) -> list[Row]:
        rows = []
        for n_faces in (1, len(problem.m)):
            n_host = min(n_faces, _HOST_FACES)
            host_seconds, expected = best_time(lambda n=n_host: solve(host, problem.m[:n], problem.w[:n]))  # type: ignore[misc]
            seconds, found = best_time(lambda n=n_faces: to_host(solve(basis, m[:n, :], w[:n, :])), 5)  # type: ignore[misc]
            for face in range(n_host):
                checked_excess(
                    objective(found[face], face), objective(expected[face], face), f"{norm} on {device.name}"
                )
            rows.append(_row(norm, n_faces, seconds, host_seconds / n_host))
        return rows

    return [
        *rows_of("l2", lambda on, m, w: on.solve_l2(m, w, problem.ridge), problem.l2_objective),
        *rows_of("l1", lambda on, m, w: on.solve_l1(m, w, problem.penalty), problem.l1_objective),
        _row(
            "WGHA epoch",
            epoch_faces,
            _epoch_seconds(device, problem, epoch_faces),
            _epoch_seconds(HOST, problem, _WGHA_BATCH) / _WGHA_BATCH,
        ),
    ]


def _epoch_seconds(device: Device, problem: Problem, n_faces: int) -> float:
    """Here the faces come from the host, as in training. The problem's own are used over and over."""
    d, k = problem.matrix.shape
    subspace = Subspace.random(k, d, np.random.default_rng(0)).on(device)
    size = min(_WGHA_BATCH, len(problem.m))
    starts = itertools.cycle(range(0, len(problem.m) - size + 1, size))

    def learn(n_faces: int) -> np.ndarray:
        learnt = subspace
        for done, start in zip(range(0, n_faces, size), starts, strict=False):
            span = slice(start, start + min(size, n_faces - done))
            learnt = hebbian_step(learnt, problem.m[span], problem.w[span])
        return to_host(learnt.covariance)

    if not device.is_host:
        learn(size)  # compiles the kernels
    return best_time(lambda: learn(n_faces), 1)[0]


def _row(work: str, n_faces: int, seconds: float, host_seconds_a_face: float) -> Row:
    return {
        "work": work,
        "faces": n_faces,
        "ms": f"{seconds * 1e3:.1f}",
        "faces_a_second": round(n_faces / seconds),
        "times_as_fast_as_cpu": f"{host_seconds_a_face * n_faces / seconds:.1f}",
    }
