"""From a recorder's file, through a track, to a candidate and a report that cites the frames."""

import hashlib
import re

import cv2
import numpy as np
from playwright.sync_api import expect

from recovery_engine.io.images import read_image
from tests import clips
from tests.browser.doing import add_photos, create_case, enrol_volunteers, follow, press, report_pages
from tests.browser.looking import assert_accessible, canvas, outline

PEOPLE = "004", "008", "012"


def recording(london):
    """Two people with 12 pixels between their eyes walk past a camera, as an MPEG program stream."""
    rng, frames = np.random.default_rng(0), []
    heads = [read_image(london / person / "smiling_front.jpg") for person in PEOPLE[:2]]
    for n in range(20):
        scene = np.full((1200, 2400, 3), 110, np.uint8)
        for head, left in zip(heads, (200 + 13 * n, 1700 - 11 * n), strict=True):
            scene[250 + 3 * n :][: len(head), left : left + head.shape[1]] = head
        small = cv2.resize(scene, (320, 160), interpolation=cv2.INTER_AREA)
        frames.append((small + rng.normal(0, 3, small.shape)).clip(0, 255).astype(np.uint8))
    return clips.encode(frames, ".mpg", "mpg2")


def test_from_a_recorders_file_to_a_report_that_cites_the_frames(sface, shared, home, tmp_path):
    london = shared / "data" / "london" / "test"
    enrol_volunteers(home, london, PEOPLE, tmp_path / "known")
    follow(home, "Cases")
    create_case(home)
    case = home.url
    add_photos(home, {"ch01.dav": (content := recording(london))})
    follow(home, "Open the video")
    press(home, "Find every face")
    tracks = home.get_by_role("region", name="Tracks").get_by_role("link")
    expect(tracks).to_have_text([re.compile("0 to 19")] * 2)
    home.get_by_role("button", name=re.compile(r"Follow the face [12]\d% from the left")).press("Enter")
    expect(home.get_by_text("Seen in 20 of frames 0 to 19")).to_be_visible()
    expect(tracks).to_have_count(2)

    press(home, "Drop frames…")
    home.get_by_role("dialog").get_by_label("From frame").fill("0")
    home.get_by_role("dialog").get_by_label("To frame").fill("1")
    assert_accessible(home)
    press(home, "Apply")
    expect(home.get_by_text("Dropped: 0 to 1.")).to_be_visible()
    press(home, "Use this track")
    for name in ("The integrated picture", "The face in frame"):
        expect(home.get_by_alt_text(name)).not_to_have_js_property("naturalWidth", 0)
    assert_accessible(home)
    video = home.url

    follow(home, "Search")
    home.get_by_label("Basis").fill("Exercise 8")
    press(home, "Search")
    expect(home.get_by_role("article")).to_have_text([re.compile(f"Volunteer {PEOPLE[0]}")])
    sha256 = hashlib.sha256(content).hexdigest()
    cited = f"Frames 2 to 19 (0:00:00.080 to 0:00:00.760) of ch01.dav, with SHA-256 {sha256}"
    expect(home.get_by_role("region", name="On record")).to_contain_text(cited)

    home.goto(video)
    press(home, "Recover")
    home.wait_for_url("**/recoveries/*/")
    assert outline(canvas(home)).mean() > 0.2
    home.goto(case)
    expect(home.get_by_role("article")).to_have_count(2)
    assert "".join(cited.split()) in "".join("".join(report_pages(home)).split())
