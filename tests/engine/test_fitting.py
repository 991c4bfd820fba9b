from dataclasses import replace

import numpy as np
import pytest

from recovery_engine import recover
from recovery_engine.errors import InputError
from recovery_engine.fitting.optimiser import fit, refine
from recovery_engine.fitting.state import expected_points
from recovery_engine.fitting.terms.outline import OutlineTerm
from recovery_engine.geometry.camera import Camera
from recovery_engine.inputs import View, prepare
from recovery_engine.perception.annotation import Annotation
from recovery_engine.settings import Pose


def marked(model, camera, identity, **strengths):
    """What a flawless network would report."""
    shape = model.shape
    expression = np.array([strengths.get(name, 0) for name in shape.expression_names])
    points = expected_points(shape.landmarks.points(identity, expression), camera, shape)
    return Annotation(points, np.zeros(468, bool), np.ones(468, bool), np.full(468, 0.5), 1.0, None)


@pytest.fixture
def identity(model):
    return np.random.default_rng(3).standard_normal(len(model.shape.surface.identity))


@pytest.mark.parametrize("pose", [(0, 0, 0), (30, -15, 10), (-60, 10, -100)])
@pytest.mark.parametrize("distance_mm", [350, 3000])
def test_the_pose_is_recovered(model, identity, pose, distance_mm):
    camera = (
        fit([marked(model, Camera(*pose, 2.0, 300, 250, 1 / distance_mm), identity)], model.shape)
        .views[0]
        .camera
    )
    assert (camera.yaw, camera.pitch, camera.roll) == pytest.approx(pose, abs=3 if abs(pose[0]) < 60 else 6.5)


def test_a_smile_is_not_taken_for_identity(model, identity):
    camera = Camera(scale=2)
    smiling = marked(model, camera, identity, mouthSmile_L=0.7, mouthSmile_R=0.7, jawOpen=0.2)
    calm, happy = (fit([each], model.shape) for each in (marked(model, camera, identity), smiling))
    assert happy.views[0].expression[model.shape.expression_names.index("mouthSmile_L")] > 0.35
    assert (
        np.abs(
            model.shape.surface.neutral(happy.identity) - model.shape.surface.neutral(calm.identity)
        ).mean()
        < 0.5
    )


def test_more_views_give_a_truer_shape(model, identity):
    views = [marked(model, Camera(yaw, scale=2), identity) for yaw in (0, 40, -40)]
    one, three = (
        np.linalg.norm((fit(some, model.shape).identity - identity)[:10]) for some in (views[:1], views)
    )
    assert three < 0.85 * one


def test_hidden_landmarks_have_no_say(model, identity):
    annotation = marked(model, Camera(10, scale=2), identity)
    annotation = replace(annotation, visible=annotation.points[:, 1] < 0)
    moved = replace(annotation, points=np.where(annotation.visible[:, None], annotation.points, 999))
    plain, other = (fit([each], model.shape) for each in (annotation, moved))
    assert np.array_equal(plain.identity, other.identity)
    assert np.array_equal(plain.views[0].offsets, other.views[0].offsets)


def test_a_face_that_is_all_hidden_is_refused(model, identity):
    with pytest.raises(InputError, match="Too little"):
        fit([replace(marked(model, Camera(), identity), visible=np.arange(468) < 5)], model.shape)


def test_the_pixels_pull_back_landmarks_that_are_off(model, result):
    photo = result.photos[0]
    shifted = replace(
        photo.annotation, points=photo.annotation.points + np.array([3, 0]), sigma=np.full(468, 8.0)
    )
    before = fit([shifted], model.shape)
    after = refine(before, [photo.image], [shifted], model)
    assert after.views[0].camera.project(model.shape.landmarks.mean)[:, 0].mean() < (
        before.views[0].camera.project(model.shape.landmarks.mean)[:, 0].mean() - 1.5
    )


def test_the_analyst_can_fix_an_angle(head_shot):
    summary = recover(View(head_shot, pose=Pose(yaw=20))).summary()
    assert summary["yaw"] == pytest.approx(20, abs=0.01)
    assert summary["recipe"]["inputs"][0]["annotation"]["pose"] == {"yaw": 20}
    with pytest.raises(InputError, match="pitch must be between"):
        Pose(pitch=float("nan"))


def test_the_fit_of_a_turned_face_does_not_jump(model, shared):
    rng, turns = np.random.default_rng(0), []
    for person in ("001", "005", "011"):
        found = prepare(
            View(shared / f"data/london/train/{person}/neutral_left_3quarter.jpg"), False
        ).annotation
        shaken = [replace(found, points=found.points + rng.normal(0, 1e-3, (468, 2))) for _ in range(3)]
        views = [fit([each], model.shape).views[0] for each in shaken]
        assert any(isinstance(term, OutlineTerm) for term in views[0].terms)
        turns.append(np.ptp([view.camera.yaw for view in views]))
    assert max(turns) < 0.03
