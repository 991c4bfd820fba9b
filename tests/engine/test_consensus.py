import numpy as np
import pytest

from recovery_engine.geometry.consensus import agree_on_mask, agree_on_points


def agree(positions, hidden=None, placed=None):
    """On one point, from each person's position and flags."""
    flags = [
        np.array(each, bool)[:, None]
        for each in (hidden or [0] * len(positions), placed or [1] * len(positions))
    ]
    return agree_on_points(np.array(positions, float)[:, None], *flags)


def test_the_ellipse_of_a_known_scatter_is_found():
    turn = np.radians(30)
    axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    agreed = agree(np.random.default_rng(0).normal(size=(4000, 2)) * [4, 1] @ axes + [100, 50])
    np.testing.assert_allclose(agreed.points[0], [100, 50], atol=0.2)
    np.testing.assert_allclose(agreed.ellipses[0], [4, 1, 30], rtol=0.05)


def test_two_people_meet_in_the_middle_and_sigma_grows_with_their_distance():
    near, far = agree([[0, 0], [0, 0]]), agree([[0, 0], [0, 8]])
    np.testing.assert_allclose(far.points[0], [0, 4])
    np.testing.assert_allclose(far.ellipses[0], [np.std([0, 8], ddof=1), 0, 90])
    assert (near.sigma[0], far.sigma[0]) == pytest.approx((0, 4))


def test_one_slip_hardly_moves_the_point_but_makes_it_doubtful():
    agreed = agree([[10, 10], [11, 10], [40, 10]])
    assert agreed.points[0, 0] == pytest.approx(10.5, abs=0.2)
    assert agreed.sigma[0] > 10


def test_those_who_left_the_model_s_point_do_not_outvote_one_who_moved_it():
    agreed = agree([[0, 0], [0, 0], [0, 0], [6, 0]], placed=[0, 0, 0, 1])
    np.testing.assert_allclose(agreed.points[0], [3, 0])


def test_a_guess_at_a_hidden_point_has_no_say_and_a_tie_is_hidden():
    seen = agree([[0, 0], [2, 0], [50, 50]], hidden=[0, 0, 1])
    np.testing.assert_allclose(seen.points[0], [1, 0])
    assert not seen.hidden[0]
    assert agree([[0, 0], [2, 0]], hidden=[0, 1]).hidden[0]
    np.testing.assert_allclose(agree([[0, 0], [2, 0]], hidden=[1, 1]).points[0], [1, 0])


def test_a_pixel_is_hidden_if_half_say_so():
    masks = np.array([[[1, 1, 1, 0]], [[1, 1, 0, 0]], [[1, 0, 0, 0]]], bool)
    of_three, overlap = agree_on_mask(masks)
    assert (of_three.tolist(), overlap) == ([[True, True, False, False]], 1 / 3)
    assert agree_on_mask(masks[:2])[0].tolist() == [[True, True, True, False]]
    assert agree_on_mask(masks & False)[1] is None
