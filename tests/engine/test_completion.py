import cv2
import numpy as np
import pytest
from skimage.color import rgb2lab

from recovery_engine import recover
from recovery_engine.research.evaluation.trial import psnr
from recovery_engine.settings import Settings, Solver

LINEAR = Settings(Solver.L2)


@pytest.fixture(scope="module")
def eyes(head_shot, result):
    points, mask = np.array(result.summary()["landmarks"]).astype(int), np.zeros(head_shot.shape[:2], bool)
    mask[points[19, 1] : points[29, 1], points[17, 0] : points[26, 0]] = True
    return mask


@pytest.fixture(scope="module")
def filled(head_shot, eyes):
    return recover(head_shot, mask=eyes), recover(head_shot, mask=eyes, settings=LINEAR)


def test_the_learnt_fill_is_nearer_the_truth_than_the_linear_one(head_shot, eyes, filled):
    learnt, linear = (psnr(each.restored(), head_shot, eyes) for each in filled)
    assert learnt > linear


def test_a_tiny_face_is_nearer_the_truth_too(head_shot, result):
    tiny = cv2.resize(head_shot, (48, 48), interpolation=cv2.INTER_AREA)
    hull = cv2.convexHull(np.array(result.summary()["landmarks"]).astype(np.int32))
    face = cv2.fillPoly(np.zeros(head_shot.shape[:2], np.uint8), [hull], 1)
    pictures = recover(tiny).restored(), recover(tiny, settings=LINEAR).restored(), tiny
    learnt, linear, enlarged = (
        psnr(cv2.resize(each, head_shot.shape[1::-1], interpolation=cv2.INTER_CUBIC), head_shot, face)
        for each in pictures
    )
    assert learnt > max(linear, enlarged + 0.5)


def test_what_the_network_draws_counts_as_inferred(filled):
    learnt, linear = filled
    assert not np.array_equal(learnt.surface.atlas, linear.surface.atlas)
    assert np.array_equal(learnt.surface.provenance.shares, linear.surface.provenance.shares)
    assert ["completion" in each.recipe()["networks"] for each in filled] == [True, False]


def test_it_changes_no_pixel_that_was_seen(head_shot, eyes, filled):
    beyond = cv2.dilate(eyes.view(np.uint8), np.ones((15, 15), np.uint8)) == 0
    assert np.array_equal(filled[0].restored()[beyond], head_shot[beyond])


def test_it_leaves_a_whole_face_alone(head_shot, result):
    assert np.array_equal(result.surface.atlas, recover(head_shot, settings=LINEAR).surface.atlas)


@pytest.mark.parametrize("side", [480, 96])
def test_it_never_sees_what_lies_under_the_mask(head_shot, eyes, side):
    image = cv2.resize(head_shot, (side, side), interpolation=cv2.INTER_AREA)
    mask = cv2.resize(eyes.view(np.uint8), (side, side), interpolation=cv2.INTER_NEAREST) > 0
    black, white = (
        recover(np.where(mask[..., None], np.uint8(under), image), mask=mask) for under in (0, 255)
    )
    middle = cv2.resize(eyes.view(np.uint8), black.restored().shape[1::-1]) > 0
    assert np.abs(black.restored().astype(int) - white.restored())[middle].max() <= 1


@pytest.mark.parametrize("exposure", [0.4, 1])
def test_a_fill_has_the_skins_own_lightness(head_shot, lower_face, result, exposure):
    image = (head_shot * exposure).astype(np.uint8)
    x, y = np.array(result.summary()["landmarks"])[[2, 31, 14, 35]].reshape(2, 2, 2).mean(1).astype(int).T
    cheeks = np.stack([recover(image, mask=lower_face).restored(), image])[:, y, x]
    drawn, true = rgb2lab(cheeks.mean(1) / 255)[:, 0]
    assert drawn == pytest.approx(true, rel=0.1)


def test_a_grey_photo_gets_a_grey_fill(head_shot, eyes):
    restored = recover(cv2.cvtColor(head_shot, cv2.COLOR_RGB2GRAY), mask=eyes).restored()
    assert np.ptp(restored, axis=2).max() <= 2
