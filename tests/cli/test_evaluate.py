import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from recovery_engine import recover

pytestmark = pytest.mark.slow

TELEA_DB = 14.5  # what plain inpainting gives under sunglasses


def table(name):
    with Path("report", f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_benchmark_folder_gives_tables_plots_and_sheets(frweb, save, head):
    mask = np.zeros(head.shape[:2], bool)
    mask[90:115, 82:160] = True
    save("set/clean/ann/1.png", head)
    save("set/=band/ann/1.png", head * ~mask[..., None])
    save("set/=band/ann/1.mask.png", mask)
    assert frweb("evaluate", "set", "--out", "report").exit_code == 0
    (row,) = table("restoration")
    assert row["set"] == "'=band"
    assert float(row["gain_db"]) > 1
    for sweep in ("landmark", "occlusion", "eye"):
        scores = [float(row["texture_db"]) for row in table("sweeps") if row["sweep"].startswith(sweep)]
        assert scores[0] > np.nanmin(scores[1:]) + 1
    for name in ("restoration-plot", "restoration-sheet", "sweeps-plot", "sweeps-sheet"):
        assert np.array(Image.open(f"report/{name}.png")).std() > 10


def test_a_folder_of_another_layout_says_what_is_missing(frweb, save, head):
    save("set/a.png", head)
    run = frweb("evaluate", "set", "--out", "report")
    assert (run.exit_code, "named 'clean'" in run.stderr) == (1, True)


def is_near_the_mean_faces(row):
    """One photo tells little more of depth than the mean face does, and two people are few."""
    return row["error_mm"] == pytest.approx(row["generic_mm"], rel=0.5)


@pytest.mark.parametrize(
    ("protocol", "folder", "limit", "holds"),
    [
        # A roughly frontal photo shows all of the face but its sides, which are a third.
        ("sheet", "lfw", 2, lambda row: row["observed"] == pytest.approx(2 / 3, abs=0.25)),
        ("frontal", "london/test", 2, lambda row: 0 < row["error"] < row["mirror_error"]),
        ("profiles", "london/test", 2, is_near_the_mean_faces),
        ("mugshots", "london/test", 2, lambda row: 0 < row["with_profile_mm"] < row["front_mm"]),
        ("scans", "scans", 1, is_near_the_mean_faces),
        ("heads", "ict", 1, is_near_the_mean_faces),
        # Of the two with masks, one has tinted glasses too, and may be refused as all but hidden.
        ("occlusion", "mfr2", 4, lambda row: (row["found"], row["failed"]) in ((2, 0), (1, 1))),
        ("groups", "portraits/test", 2, lambda row: row["fill_db"] > TELEA_DB),
    ],
)
def test_each_protocol_measures_its_data_set(frweb, shared, protocol, folder, limit, holds):
    run = frweb(
        "evaluate", shared / "data" / folder, "--protocol", protocol, "--limit", limit, "--out", "report"
    )
    assert run.exit_code == 0
    row = table(protocol)[-1]
    assert holds({name: float(value) for name, value in row.items() if re.fullmatch(r"[-+.e\d]+", value)}), (
        row
    )


def test_recognition_ranks_each_picture_against_the_gallery(frweb, save, head, shared, sface):
    shutil.copytree(next((shared / "data/lfw").iterdir()), "set/gallery2/stranger")
    for folder in ("gallery2/ann", "own/ann", "misnamed/stranger"):
        save(f"set/{folder}/1.png", head)
    assert frweb("evaluate", "set", "--protocol", "recognition", "--out", "report").exit_code == 0
    hits = {
        row["set"]: {float(row[picture]) for picture in ("photo", "restored", "frontal")}
        for row in table("recognition")
    }
    assert hits == {"own": {100}, "misnamed": {0}}


def test_yaw_is_measured_against_the_pan_in_each_name(frweb, save, head):
    face = recover(head).face
    for name, yaw in (("a+0-30", 30), ("a+0+30", -30), ("a+0+80", 80)):
        save(f"set/{name}.png", face.portrait(400, yaw).painted(face.atlas))
    assert frweb("evaluate", "set", "--protocol", "yaw", "--out", "report").exit_code == 0
    errors = {row["pan"]: float(row["mean_error"]) for row in table("yaw")}
    # The last name has the wrong sign. Pointing'04's own labels are 15 degrees apart.
    assert (errors["to 60"], errors["over 60"]) == pytest.approx((0, 160), abs=15 / 2 + 3)


def test_profile_points_are_measured_against_the_sets_own(frweb, shared, sface):
    for person in ("cfp001", "cfp002"):
        shutil.copytree(shared / "data/cfp" / person, Path("set", person))
    points = Path("set/cfp001/profile_01.points30.txt")
    np.savetxt(points, np.loadtxt(points, delimiter=",") + 40, delimiter=",")
    assert frweb("evaluate", "set", "--protocol", "profile-points", "--out", "report").exit_code == 0
    assert float(table("profile-points")[0]["percent_within_12"]) == 75


def test_taking_the_light_off_brings_a_persons_photos_together(frweb, shared):
    for photo in shared.glob("data/yaleb/yaleB0[24]/*A[+-]050E+00.jpg"):
        Path("set", photo.parent.name).mkdir(parents=True, exist_ok=True)
        Path("set", photo.parent.name, photo.name).write_bytes(photo.read_bytes())
    assert frweb("evaluate", "set", "--protocol", "light", "--out", "report").exit_code == 0
    as_lit, even = (float(row["variance_ratio"]) for row in table("light"))
    assert even < as_lit / 2
