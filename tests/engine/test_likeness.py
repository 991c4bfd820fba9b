"""Does a matcher that knows nothing of frweb take the frontal view for the person in the photo?"""

import os
import sys

import numpy as np

from recovery_engine import recover
from recovery_engine.errors import InputError
from recovery_engine.export.pictures import encode_png, labelled

SAME_PERSON = 0.363


def test_the_frontal_view_is_recognised(shared, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shared / "tools")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from stock_matcher import StockMatcher

    matcher, photos = StockMatcher(), sorted(shared.glob("data/lfw/*/*_0002.jpg"))
    photos = photos if os.environ.get("FRWEB_FULL_BENCHMARK") else photos[::26]
    scores = []
    for photo in photos:
        try:
            (tmp_path / "frontal.png").write_bytes(encode_png(labelled(recover(photo).render())))
            scores.append(matcher.template(photo) @ matcher.template(tmp_path / "frontal.png"))
        except InputError:
            scores.append(np.nan)
    recovered, recognised = np.mean(np.isfinite(scores)), np.mean(np.array(scores) > SAME_PERSON)
    print(
        f"{len(photos)} photos: {recovered:.1%} recovered, {recognised:.1%} recognised, "
        f"median cosine {np.nanmedian(scores):.2f}"
    )
    assert recovered >= 0.99
    assert recognised >= 0.97
