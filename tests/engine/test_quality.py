"""Each degradation must show in its own finding, in the words that an examiner reads."""

from dataclasses import asdict, replace

import cv2
import numpy as np
import pytest
from skimage.draw import polygon2mask

from frweb.evidence.wording import findings
from recovery_engine import recover
from recovery_engine.io.images import read_image
from recovery_engine.model.face_model import default_model
from recovery_engine.model.schemes import OUTLINE
from recovery_engine.perception.annotation import annotate
from recovery_engine.perception.detection import find_faces
from recovery_engine.pipeline.quality import measure_quality


@pytest.fixture(scope="module")
def box(portrait):
    return find_faces(portrait)[0]


def measured(image, box):
    quality = measure_quality(image, box, default_model())
    return quality, {each.subject: each.words for each in findings(asdict(quality)) if each.grade != "good"}


def test_a_clean_portrait_has_no_fault(portrait, box):
    quality, faults = measured(portrait, box)
    assert faults == {}
    assert quality.eye_distance_px == pytest.approx(43, abs=2)


def noisy(image):
    return (image + np.random.default_rng(0).normal(0, 6, (512, 512, 1))).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("degrade", "expected"),
    [
        (lambda image: cv2.GaussianBlur(image, (0, 0), 1.2), {"Sharpness": "Soft"}),
        (lambda image: noisy(cv2.GaussianBlur(image, (0, 0), 2.5)), {"Sharpness": "Blurred"}),
        (lambda image: cv2.blur(image, (11, 1)), {"Sharpness": "Blurred"}),
        (lambda image: image // 7, {"Exposure": "Very dark"}),
        (lambda image: cv2.convertScaleAbs(image, alpha=1.6), {"Exposure": "Burnt out"}),
    ],
)
def test_blur_and_bad_exposure_are_told_apart(portrait, box, degrade, expected):
    faults = measured(degrade(portrait), box)[1]
    assert {key: words for key, words in faults.items() if key in ("Sharpness", "Exposure")} == expected


def test_a_small_face_is_small_and_not_blurred(portrait, box):
    small = cv2.resize(portrait, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    faults = measured(small, replace(box, x=box.x * 0.4, y=box.y * 0.4, size=box.size * 0.4))[1]
    assert faults == {"Eye distance": "17 px between the eyes"}


def test_a_mask_and_the_edge_of_the_frame_hide_their_share(portrait, box):
    masked = cv2.ellipse(portrait.copy(), (224, 152), (46, 30), 0, 0, 360, (120, 170, 220), -1)
    face = polygon2mask((512, 512), annotate(portrait, box).points[OUTLINE, ::-1])
    # The outline is a guess where it is hidden, and a found mask is grown a little.
    for photo, truth in (
        (masked, (masked != portrait).any(2)[face].mean()),
        (portrait[:150], face[150:].sum() / face.sum()),
    ):
        assert measured(photo, box)[0].hidden_share == pytest.approx(truth, abs=0.1)


def test_a_turned_head_is_named_by_the_persons_own_side(shared):
    image = read_image(min((shared / "data/london/test").glob("*/neutral_left_3quarter.jpg")))
    (quality, faults), (mirrored, _) = (
        measured(each, find_faces(each)[0]) for each in (image, image[:, ::-1].copy())
    )
    assert abs(quality.yaw) == pytest.approx(45, abs=15)  # the set's people turn by eye
    assert mirrored.yaw == pytest.approx(-quality.yaw, abs=6)
    assert f"to their {'left' if quality.yaw > 0 else 'right'}" in faults["Pose"]


def test_the_pose_is_the_one_that_a_recovery_gives(photograph):
    photo = photograph(yaw=35, pitch=-12)
    summary = (result := recover(photo)).summary()
    quality = measure_quality(photo, result.photos[0].face, default_model())
    assert (quality.yaw, quality.pitch) == (summary["yaw"], summary["pitch"])
