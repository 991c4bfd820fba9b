import numpy as np
import pytest
from skimage.filters import gabor

from recovery_engine.deformation import distance, edges, link_matching
from recovery_engine.deformation.flow import lattice, warped
from recovery_engine.deformation.gabor import MIRRORED, jets
from recovery_engine.deformation.martinez import flow_weighted_distance, flow_weights
from recovery_engine.deformation.patch import Patch, mean_square
from recovery_engine.deformation.subspaces import eigenfaces, fisherfaces
from recovery_engine.deformation.virtual_views import Prototype

X, Y = lattice(64, 64).transpose(2, 0, 1)
ALL = np.ones_like(X)


def whole(grey):
    return Patch(grey.astype(np.float32), ALL)


def cosine(first, second):
    return abs(np.vdot(first, second)) / np.linalg.norm(first) / np.linalg.norm(second)


def test_the_pixel_difference_counts_only_what_is_seen(grain):
    other = np.where(X < 32, grain(0) + 0.5, 100)
    assert mean_square(grain(0), other, X < 32) == pytest.approx(0.25, abs=1e-3)
    assert mean_square(grain(0), grain(0), 0 * X) == pytest.approx(
        mean_square(grain(0), grain(1), ALL), rel=0.2
    )


def test_eigenfaces_find_the_light_and_fisherfaces_the_person(grain):
    rng, people = np.random.default_rng(0), np.arange(200) % 10
    light, person = grain(0), grain(1)
    faces = [whole(rng.normal(0, 30) * light + rng.normal(number, 0.2) * person) for number in people]
    assert cosine(eigenfaces(faces, 1).axes[0], light) > 0.99
    space = fisherfaces(faces, people, 2, 1)
    assert abs(space.axes[0] @ light.ravel()) < 0.01 * abs(space.axes[0] @ person.ravel())


def test_jets_agree_with_scikit_image_and_mirror_in_a_known_order(grain):
    picture, inner = grain(0, coarseness=0.7), np.s_[16:-16, 16:-16]
    theirs = np.hypot(*gabor(picture, 0.25, 3 * np.pi / 8, sigma_x=4, sigma_y=4, n_stds=4))
    assert jets(picture)[..., 3][inner] == pytest.approx(theirs[inner], abs=1e-3)
    assert jets(picture[:, ::-1])[:, ::-1, MIRRORED] == pytest.approx(jets(picture), abs=1e-3)


def test_edges_point_uphill_and_mirror_in_a_known_order(grain):
    assert edges.edges(Y)[32, 32].reshape(2, -1).argmax(1).tolist() == [3, 3]
    assert edges.edges(grain(0)[:, ::-1])[:, ::-1, edges.MIRRORED] == pytest.approx(
        edges.edges(grain(0)), abs=1e-4
    )


def test_link_matching_moves_each_node_to_where_it_went(grain):
    picture, flow = grain(0, coarseness=1), np.dstack([3 * np.sin(Y / 20), -2 * ALL])
    graph, weight = link_matching.at_nodes(link_matching.unit_jets(warped(picture, flow))), np.ones((8, 8))
    cost, shifts = link_matching.link(graph, weight, link_matching.unit_jets(picture))
    assert np.abs(shifts - link_matching.at_nodes(flow)).mean() < 0.5
    assert cost < link_matching.link(graph, weight, link_matching.unit_jets(grain(1, coarseness=1)))[0] - 0.05


def test_martinez_discounts_the_part_that_moved(grain):
    mouth = np.clip((Y - 40) / 8, 0, 1)
    still, moved = whole(grain(0)), whole(warped(grain(0), np.dstack([2 * mouth, 0 * Y])))
    weights = flow_weights(still, moved)
    assert weights[:36].mean() > 0.9 > 0.25 > weights[52:].mean()
    assert flow_weighted_distance(still, moved) < 0.2 * mean_square(still.grey, moved.grey, ALL)


def test_a_virtual_view_moves_the_new_faces_own_feature(grain):
    known, lift = (
        grain(0, coarseness=3),
        np.dstack([0 * X, 3 * np.exp(-((X - 28) ** 2 + (Y - 36) ** 2) / 60)]),
    )
    aside = np.dstack([-4 * ALL, 0 * ALL])
    face, truth = (warped(each, aside) for each in (known, warped(known, lift)))
    prototype = Prototype(known, lift[None])
    view = prototype.views(whole(face), prototype.correspondence(whole(face)))[1]
    assert mean_square(view.grey, truth, ALL) < 0.2 * mean_square(warped(face, lift), truth, ALL)


def test_the_deformation_distance_measures_a_known_warp(grain):
    stretch = np.dstack([0.05 * (X - 31.5), 0 * Y])
    terms = distance.terms(whole(warped(grain(0), stretch)), whole(grain(0)))
    assert terms == pytest.approx([0, 0.8, 0.05], abs=0.1)
    assert terms[2] == pytest.approx(0.05, rel=0.2)


def test_the_weighting_that_is_learnt_is_the_best_one():
    """With independent normal terms, each one's best weight is its gap over its variance."""
    is_same = np.arange(20_000) % 2 == 0
    measured = np.random.default_rng(0).normal(np.outer(~is_same, [1, 2, 0]), [1, 2, 1])
    assert distance.learn_weighting(measured, is_same).weights == pytest.approx([1, 0.5, 0], abs=0.05)
