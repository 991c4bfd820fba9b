import csv
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests import clips


@pytest.fixture
def door(frweb):
    Path("door.dav").write_bytes(clips.two_people())
    return "door.dav"


def rows(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8").splitlines()))


def test_faces_lists_each_track_with_the_top_left_corner_of_its_boxes(frweb, door):
    assert frweb("faces", door, "--out", "out").exit_code == 0
    centres = {}
    for row in rows("out/tracks.csv"):
        centres.setdefault(row["track"], []).append(float(row["x"]) + float(row["width"]) / 2)
        assert float(row["y"]) + float(row["height"]) / 2 == pytest.approx(125, abs=12)
        assert float(row["seconds"]) == pytest.approx(int(row["frame"]) / 25)
    assert sorted(centres.values()) == [
        pytest.approx(path, abs=8) for path in (range(100, 148, 3), range(380, 332, -3))
    ]
    frweb("faces", door, "--out", "out", "--first", 4, "--last", 9)
    assert {int(row["frame"]) for row in rows("out/tracks.csv")} == set(range(4, 10))


def test_a_bad_recording_is_named_and_leaves_the_earlier_table(frweb, door):
    frweb("faces", door, "--out", "out")
    earlier = rows("out/tracks.csv")
    Path("bad.dav").write_bytes(b"DHAV" + bytes(999))
    for command in ("faces", "recover"):
        result = frweb(command, "bad.dav", "--out", "out")
        assert (result.exit_code, "Dahua's own format" in result.stderr) == (1, True)
    assert "frames 0 to 15" in frweb("faces", door, "--out", "out", "--first", 16).stderr
    assert (rows("out/tracks.csv"), len(list(Path("out").iterdir()))) == (earlier, 1)


def test_recover_follows_the_central_face_of_a_clip(frweb):
    collins, hopper = clips.heads()
    frames = [clips.scene((hopper, 70), (collins, 220 + 2 * n)) for n in range(20)]
    Path("yard.mp4").write_bytes(content := clips.encode(frames))
    result = frweb("recover", "yard.mp4", "--out", "out")
    assert (result.exit_code, "The clip holds 2 tracks" in result.stderr) == (0, True)
    summary = json.loads(Path("out/yard/result.json").read_bytes())
    assert summary["frames"] == list(range(20))
    assert np.mean(summary["landmarks"], 0)[0] == pytest.approx(220 + 2 * summary["best_frame"], abs=5)
    assert Image.open("out/yard/restored.png").size[0] == clips.WIDTH * summary["restored_scale"]
    described = Image.open("out/yard/integrated.png").text["Description"]
    assert f"frames 0 to 19 of the video with SHA-256 {hashlib.sha256(content).hexdigest()}" in described


@pytest.mark.parametrize("turns", [0, 1, 2], ids=["upright", "sideways", "upside down"])
def test_match_takes_a_clip_as_a_probe_and_never_as_a_reference(frweb, save, sface, turns):
    collins, hopper = clips.heads()
    save("gallery/collins/a.png", np.kron(collins, np.ones((2, 2, 1), np.uint8)))
    save("gallery/hopper/a.png", np.kron(hopper, np.ones((2, 2, 1), np.uint8)))
    Path("probes").mkdir()
    for folder in ("probes", "gallery"):
        Path(folder, "door.mp4").write_bytes(
            clips.encode([np.rot90(clips.scene((collins, 230 + n)), turns).copy() for n in range(10)])
        )
    result = frweb("match", "--gallery", "gallery", "--probes", "probes", "--out", "out.csv")
    assert "It is a video" in result.stderr
    found = rows("out.csv")
    assert [(row["reference"], row["decision"]) for row in found] == [
        ("collins/a.png", "candidate"),
        ("hopper/a.png", "no candidate"),
    ]
    assert "Read frames 0 to 9 of the video with SHA-256" in found[0]["notes"]
