"""What a person says about the landmarks, and how it reaches the fit."""

from dataclasses import replace

import numpy as np
import pytest

from recovery_engine.errors import InputError
from recovery_engine.fitting.optimiser import fit
from recovery_engine.inputs import View, prepare
from recovery_engine.model.face_model import default_model
from recovery_engine.model.schemes import IBUG
from recovery_engine.perception.detection import Detection
from recovery_engine.pipeline.annotation_aids import Crop, first_annotation, refit_landmarks
from recovery_engine.pipeline.stages import recover
from recovery_engine.settings import Settings

FACE = Detection(224, 118, 98, -3)
NONE, JAW = np.zeros(68, bool), np.arange(68) < 8
QUICK = Settings(refine=False, even_light=False)


@pytest.fixture(scope="module")
def bare(portrait):
    return View(portrait[:256, 96:352], replace(FACE, x=FACE.x - 96))


@pytest.fixture(scope="module")
def covered(bare):
    image = bare.source.copy()
    image[122:178, 88:168] = (70, 130, 200)
    return replace(bare, source=image)


@pytest.fixture(scope="module")
def points(bare):
    return prepare(bare).annotation.points[IBUG]


def identity(view):
    return fit([prepare(view).annotation], default_model().shape).identity


def test_an_untouched_annotation_recovers_the_same_face_as_none(covered):
    automatic = first_annotation(covered, default_model())
    assert automatic.mask is not None
    marks = {"points68": automatic.points[IBUG].round(2), "placed": NONE, "hidden": NONE}
    annotated = recover(replace(covered, mask=automatic.mask, mask_source="found", **marks), settings=QUICK)
    plain = recover(covered, settings=QUICK)
    assert annotated.summary() == plain.summary()
    assert np.array_equal(annotated.surface.atlas, plain.surface.atlas)


def test_an_empty_mask_says_that_nothing_is_hidden(covered):
    assert prepare(covered).mask_source == "found"
    assert prepare(replace(covered, mask=np.zeros((256, 256), bool))).annotation.mask is None


def test_only_the_placed_point_moves_and_counts_as_given(bare, points):
    chin = np.arange(68) == 8
    moved = points + chin[:, None] * [0, 6]
    annotation = prepare(replace(bare, points68=moved, placed=chin)).annotation
    assert annotation.points[IBUG] == pytest.approx(moved)
    assert np.flatnonzero(annotation.given).tolist() == [IBUG[8]]


def test_a_hidden_point_has_no_say_and_a_doubted_one_has_less(bare, points):
    right = replace(bare, points68=points)
    wrong = replace(bare, points68=points - JAW[:, None] * [7, 0])

    def pull(**marks):
        return np.linalg.norm(identity(replace(wrong, **marks)) - identity(replace(right, **marks)))

    assert pull(hidden=JAW) < 1e-6
    assert pull(sigma=JAW * 10.0) < pull() / 2


def test_a_second_look_keeps_hidden_points_hidden(covered, points):
    brow = (np.arange(68) >= 17) & (np.arange(68) < 22)
    annotation = first_annotation(
        replace(covered, points68=points, placed=NONE, hidden=brow), default_model()
    )
    assert not annotation.visible[IBUG[17:22]].any()
    assert annotation.visible[IBUG[22:27]].all()


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ({"hidden": ~NONE}, "marked hidden"),
        ({"placed": NONE[:5]}, "each of the 68"),
        ({"sigma": np.full(68, np.nan)}, "number of pixels"),
    ],
)
def test_bad_marks_are_refused(bare, points, marks, cause):
    with pytest.raises(InputError, match=cause):
        prepare(replace(bare, points68=points, **marks))


def test_three_points_place_a_face_that_the_network_cannot_see(bare, points):
    three = np.isin(np.arange(68), [36, 45, 8])
    blank = replace(bare, source=np.full_like(bare.source, 90))
    found = refit_landmarks(replace(blank, points68=points * three[:, None], placed=three), default_model())
    assert found[three] == pytest.approx(points[three])
    assert np.linalg.norm(found - points, axis=1).mean() < 0.05 * FACE.size


def test_a_crop_maps_points_and_masks_both_ways(portrait):
    crop = Crop.around(portrait, FACE, 40)
    mask = np.zeros((512, 512), bool)
    mask[100:150, 200:260] = True
    small = crop.mask_from_photo(mask)
    centre = np.argwhere(small).mean(0)[::-1]
    assert crop.points_to_photo(centre) == pytest.approx((229.5, 124.5), abs=1.3)
    assert crop.points_from_photo(crop.points_to_photo(centre)) == pytest.approx(centre)
    assert (crop.mask_to_photo(small, mask.shape) != mask).sum() < 0.1 * mask.sum()
