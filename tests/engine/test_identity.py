"""Photos that are given as one person's."""

import itertools

import cv2
import numpy as np
import pytest

from recovery_engine import recover
from recovery_engine.errors import MismatchError
from recovery_engine.inputs import View, prepare
from recovery_engine.io.images import read_image
from recovery_engine.model.face_model import default_model
from recovery_engine.perception import face_network
from recovery_engine.perception.detection import find_faces
from recovery_engine.perception.identity import Embedding, check_identity, embed
from recovery_engine.pipeline import stages

pytestmark = pytest.mark.usefixtures("sface")


def test_two_people_are_refused_unless_allowed_and_then_the_result_says_so(head_shot, second_portrait):
    photos = [head_shot, second_portrait, head_shot[:, ::-1]]
    with pytest.raises(MismatchError, match="different people: Photo 1, Photo 3 against Photo 2"):
        recover(photos)
    summary = recover(photos, allow_mismatch=True).summary()
    assert summary["identity_check"]["groups"] == ((1, 3), (2,))
    assert "different people" in summary["notes"][0]


def test_a_face_that_is_too_small_to_check_is_said_to_be(head_shot):
    tiny = cv2.resize(head_shot, (40, 40), interpolation=cv2.INTER_AREA)
    notes = recover([head_shot, head_shot[:, ::-1], tiny]).notes()
    assert any("could not check that the person in photo 3" in note for note in notes)


def test_one_persons_front_and_profiles_agree_and_most_strangers_do_not(shared):
    def read(path):
        image = read_image(path)
        return embed(image, find_faces(image)[0], face_network.sface())

    people = sorted((shared / "data/london/test").iterdir())[:6]
    views = ("neutral_front", "neutral_left_profile", "smiling_right_3quarter")
    faces = [[read(person / f"{view}.jpg") for view in views] for person in people]
    assert not any(check_identity(own).is_mismatch for own in faces)
    strangers = [
        check_identity([one[0], other[0]]).is_mismatch for one, other in itertools.combinations(faces, 2)
    ]
    assert np.mean(strangers) >= 0.8  # 97% of the training people's pairs


def test_a_tightly_cropped_profile_is_not_taken_for_someone_else(shared):
    photos = [shared / f"data/cfp/cfp046/{name}.jpg" for name in ("frontal_01", "profile_01", "profile_02")]
    assert not stages._identity_of([prepare(View(each)) for each in photos], default_model()).is_mismatch


def test_one_odd_pair_among_many_photos_splits_nothing():
    angles = np.radians([0, 20, 40, 60, 80])  # only the two ends are under the threshold
    assert not check_identity([Embedding(np.array([np.cos(a), np.sin(a)]), True) for a in angles]).is_mismatch
