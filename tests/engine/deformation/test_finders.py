import itertools

import numpy as np
import pytest

from recovery_engine.fitting.active_appearance import learn_appearance
from recovery_engine.fitting.finders import appearance_model, structure
from recovery_engine.fitting.framing import THREE_POINTS, framed
from recovery_engine.fitting.pictorial_structures import PARTS, best_layout, learn_structure
from recovery_engine.geometry.fields import blur, sample
from recovery_engine.geometry.spline import Spline
from recovery_engine.inputs import View
from recovery_engine.model import schemes
from recovery_engine.pipeline.annotation_aids import refit_landmarks, start_from_marks

CLICKED = np.isin(np.arange(68), THREE_POINTS)


@pytest.fixture(scope="module")
def truth(result):
    return result.landmarks()[schemes.IBUG]


def error(points, truth):
    return np.linalg.norm(points - truth, axis=1).mean()


@pytest.fixture(scope="module")
def warped_faces(head_shot, truth):
    """The astronaut with her nose and mouth moved by known amounts."""
    rng, photo, points = np.random.default_rng(0), head_shot[::4, ::4], truth / 4
    pixels = np.indices(photo.shape[:2])[::-1].transpose(1, 2, 0)
    moves = np.zeros((2, 68, 2))
    moves[0, 27:36], moves[1, 48:] = (1, 0), (0, 1)
    faces = []
    for amounts in [*rng.normal(0, 0.8, (30, 2)), (1.2, -1.2)]:
        moved = points + np.tensordot(amounts, moves, 1)
        back = Spline(moved, pixels.reshape(-1, 2))(points, 1e-3).reshape(pixels.shape)
        faces.append((framed(sample(photo, back), None, moved[THREE_POINTS]), moved))
    return faces


def test_an_appearance_model_recovers_a_known_warp(warped_faces, truth):
    *known, (face, moved) = warped_faces
    found = learn_appearance(known, np.random.default_rng(0)).search(face, truth / 4, CLICKED)
    assert error(found, moved) < 0.5 * error(truth / 4, moved)


def test_a_pictorial_structure_recovers_a_known_warp(warped_faces, truth):
    *known, (face, moved) = warped_faces
    found = learn_structure(known, np.random.default_rng(0)).search(face, truth / 4, CLICKED)
    assert error(found, moved[PARTS]) < 0.6  # it answers in whole pixels
    assert (found - truth[PARTS] / 4)[PARTS >= 48, 1].mean() == pytest.approx(-1.2, abs=0.4)


def test_the_layout_is_the_best_of_all():
    costs = np.random.default_rng(0).uniform(0, 6, (4, 3, 3))
    springs = np.array([[0, 2, 1, 0, 0.7, 1], [0, 1, -1, 1, 1, 0.5], [2, 3, 0, -1, 0.6, 0.8]])

    def total(places):
        places = np.array(places)
        offsets = places[springs[:, 1].astype(int)] - places[springs[:, 0].astype(int)]
        return (
            costs[range(4), places[:, 1], places[:, 0]].sum()
            + (((offsets - springs[:, 2:4]) / springs[:, 4:]) ** 2).sum() / 2
        )

    layouts = itertools.product(itertools.product(range(3), repeat=2), repeat=4)
    assert total(best_layout(costs, springs)) == pytest.approx(min(map(total, layouts)))


def test_the_shipped_models_find_a_real_face_from_three_points(head_shot, truth):
    face, start = framed(head_shot, None, truth[THREE_POINTS]), truth * CLICKED[:, None]
    eye_distance = np.linalg.norm(truth[36:42].mean(0) - truth[42:48].mean(0))
    assert error(appearance_model().search(face, start, CLICKED), truth) < 0.06 * eye_distance
    assert error(structure().search(face, start, CLICKED), truth[PARTS]) < 0.07 * eye_distance


def test_the_appearance_model_steps_in_only_where_the_network_is_lost(model, head_shot, result, truth):
    def clicked(photo):
        return View(
            photo,
            result.photos[0].face,
            np.zeros(photo.shape[:2], bool),
            None,
            truth * CLICKED[:, None],
            placed=CLICKED,
        )

    assert np.array_equal(
        refit_landmarks(clicked(head_shot), model), start_from_marks(clicked(head_shot), model).points
    )
    noise = blur(np.random.default_rng(0).normal(0, 400, head_shot.shape), 1)
    noisy = clicked((head_shot + noise).clip(0, 255).astype(np.uint8))
    assert (start := start_from_marks(noisy, model)).is_lost
    assert error(refit_landmarks(noisy, model), truth) < 0.85 * error(start.points, truth)
