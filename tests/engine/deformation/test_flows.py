import numpy as np
import pytest

from recovery_engine.deformation.black_anandan import Penalty, black_anandan
from recovery_engine.deformation.flow import lattice, slopes, warped
from recovery_engine.deformation.horn_schunck import horn_schunck
from recovery_engine.deformation.metamorphosis import _Energy, _mesh, shortest_path
from recovery_engine.geometry.fields import blur, resize
from recovery_engine.perception.contrast import evened, log_grey

SIDE = 96
X, Y = lattice(SIDE, SIDE).transpose(2, 0, 1)
WAVE = np.dstack([2 + 2 * np.sin(Y / 16), 3 * np.cos(X / 20)])
INNER = np.s_[8:-8, 8:-8]
ROBUST = [penalty for penalty in Penalty if penalty is not Penalty.QUADRATIC]


@pytest.fixture(scope="module")
def face(portrait):
    return blur(evened(log_grey(resize(portrait[50:194, 152:296], SIDE, SIDE), np.ones((SIDE, SIDE)))), 0.7)


def error(flow, truth):
    return np.linalg.norm(flow - truth, axis=2)


def test_horn_schunck_recovers_a_known_warp_of_a_face(face):
    assert error(horn_schunck(warped(face, WAVE), face), WAVE)[INNER].mean() < 0.25


@pytest.mark.parametrize("penalty", Penalty)
def test_black_anandan_recovers_a_known_warp_of_a_face(face, penalty):
    assert error(black_anandan(warped(face, WAVE), face, penalty=penalty), WAVE)[INNER].mean() < 0.5


@pytest.mark.parametrize("penalty", ROBUST)
def test_black_anandan_beats_horn_schunck_at_a_motion_boundary(grain, penalty):
    front, back = grain(0, SIDE), grain(1, SIDE)
    first, second = (
        np.where(Y < 48, front, back),
        np.where(Y < 48, np.roll(front, 2, 1), np.roll(back, -2, 1)),
    )
    truth, boundary = np.dstack([np.where(Y < 48, 2, -2), 0 * Y]), np.s_[44:52, 8:-8]
    robust, plain = (
        error(flow, truth)[boundary].mean()
        for flow in (black_anandan(first, second, penalty=penalty), horn_schunck(first, second))
    )
    assert robust < 0.7 * plain


@pytest.mark.parametrize("penalty", Penalty)
def test_a_penaltys_weight_is_its_slope_over_twice_the_error(penalty):
    x = np.array([-3.0, -0.4, 0.1, 0.6, 2.0])
    slope = (penalty.rho(x + 1e-6, 0.7) - penalty.rho(x - 1e-6, 0.7)) / 2e-6
    assert penalty.weight(x, 0.7) == pytest.approx(slope / (2 * x), abs=1.1e-3)


def test_a_flow_passes_over_what_has_no_weight(grain):
    picture, shift, hidden = grain(0, SIDE), np.dstack([1.5 + 0 * X, 0 * Y]), np.hypot(X - 48, Y - 48)
    first = np.where(hidden < 12, grain(1, SIDE), warped(picture, shift))
    blind, misled = (error(horn_schunck(first, picture, weight), shift) for weight in (hidden > 18, None))
    assert blind[hidden < 12].mean() < 0.1 < 0.5 < misled[hidden < 12].mean()


def spot(x):
    return 3 * np.exp(-((X - x) ** 2 + (Y - 48) ** 2) / 128)


def test_the_geodesic_carries_a_spot_where_a_cross_fade_would_show_two():
    path = shortest_path(spot(40), spot(56), np.ones_like(X), 0.1, 12, 6)
    assert (np.diff(path.energies) < 0).all()
    assert path.energies[-1] < 0.25 * path.energies[0]
    frames = path.frames(spot(40)[..., None], spot(56)[..., None])[..., 0]
    assert frames[0] == pytest.approx(spot(40), abs=0.02)
    assert frames[-1] == pytest.approx(spot(56), abs=0.02)
    assert np.abs(frames[3] - spot(48)).max() < 0.4 * np.abs((spot(40) + spot(56)) / 2 - spot(48)).max()


def test_the_geodesic_never_folds_however_hard_the_pictures_pull(grain):
    path = shortest_path(
        blur(grain(0, SIDE), 2) * 9, blur(grain(1, SIDE), 2) * 9, np.ones_like(X), 0.002, 12, 4
    )
    assert 0 < path.stretches.min() < 0.3
    assert (np.diff(path.energies) < 0).all()


def test_a_change_of_intensity_alone_costs_its_square_and_no_warp():
    path = shortest_path(0 * X, 0 * X + 0.5, np.ones_like(X), 1, 8, 4)
    assert path.energies[-1] == pytest.approx(0.25)
    assert path.stretches == pytest.approx(1)


def test_the_geodesics_gradient_is_that_of_its_energy():
    mesh, rng = _mesh(6, SIDE), np.random.default_rng(0)
    energy = _Energy(mesh, spot(40).ravel(), np.dstack([spot(56), *slopes(spot(56))]), np.ones(SIDE**2), 0.3)
    noise = rng.normal(size=(len(mesh.rest), 4, 2)) @ [1, 1j] * [0, 1, 1, 1] * mesh.compliance.any(1)[:, None]
    nodes = mesh.rest[:, None] + 0.01 * noise
    direction = energy(nodes)[1] * (noise != 0)
    slope = (energy(nodes + 0.002 * direction)[0] - energy(nodes - 0.002 * direction)[0]) / 0.004
    assert slope == pytest.approx(np.vdot(direction, direction).real, rel=0.02)
