"""Does a matcher that knows nothing of frweb take the frontal view for the person in the photo?"""

import os
import sys

import cv2
import numpy as np
import pytest

from recovery_engine import recover
from recovery_engine.errors import InputError
from recovery_engine.export.pictures import encode_png, labelled
from recovery_engine.inputs import View, prepare
from recovery_engine.model import schemes
from recovery_engine.pipeline.warnings import OBSERVED_FLOOR

pytestmark = pytest.mark.slow

SAME_PERSON = 0.363
FULL = bool(os.environ.get("FRWEB_TEST_FULL"))


@pytest.fixture
def likeness(shared, tmp_path, monkeypatch):
    """The cosine of a photo with the face recovered from it or a copy, the observed share, and doubt."""
    monkeypatch.syspath_prepend(shared / "tools")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from stock_matcher import StockMatcher

    matcher = StockMatcher()

    def measure(photo, copy=None):
        try:
            result = recover(photo if copy is None else copy)
        except InputError:
            return np.nan, np.nan, np.nan
        (tmp_path / "frontal.png").write_bytes(encode_png(labelled(result.render())))
        cosine = matcher.template(photo) @ matcher.template(tmp_path / "frontal.png")
        return cosine, result.surface.provenance.fractions["observed"], bool(result.doubts)

    return measure


def test_the_frontal_view_is_recognised(shared, likeness):
    photos = sorted(shared.glob("data/lfw/*/*_0002.jpg"))[:: 1 if FULL else 26]
    scores, _, doubtful = np.transpose([likeness(photo) for photo in photos])
    recovered, recognised = np.mean(np.isfinite(scores)), np.mean(scores > SAME_PERSON)
    print(
        f"{len(photos)}: {recovered:.1%} recovered, {recognised:.1%} recognised, {np.nanmedian(scores):.2f}"
    )
    print(f"{np.nanmean(doubtful):.1%} doubtful")
    assert np.nanmean(doubtful) <= (0.05 if FULL else 0.1)  # 3 of 30 is within chance of 5%
    assert recovered >= 0.99
    assert recognised >= 0.97


def test_the_floor_is_where_faces_stop_being_recognised(shared, likeness):
    measured = []
    for path in sorted(shared.glob("data/portraits/train/fairface/*.jpg"))[:: 22 if FULL else 70]:
        photo = prepare(View(path))
        for eyes_px in (5, 7, 9, 12, 16) if FULL else (5, 16):
            zoom = eyes_px / schemes.eye_distance(photo.annotation.points)
            measured.append(likeness(path, cv2.resize(photo.image, None, None, zoom, zoom, cv2.INTER_AREA)))
    cosines, observed, _ = np.transpose(measured)
    below, above = (
        np.mean(cosines[side] > SAME_PERSON)
        for side in (observed < OBSERVED_FLOOR, observed >= OBSERVED_FLOOR)
    )
    print(f"Recognised: {below:.0%} under the floor, {above:.0%} over it")
    assert above > max(0.9, below + 0.2)
