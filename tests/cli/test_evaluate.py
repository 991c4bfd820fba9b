import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize(
    ("protocol", "folder", "limit", "column", "low", "high"),
    [
        ("sheet", "lfw", 2, "observed", 0.3, 0.8),
        ("frontal", "london/test", 2, "error", 5, 25),
        ("profiles", "london/test", 2, "error_mm", 0.3, 2.5),
        ("scans", "scans", 1, "error_mm", 0.3, 4),
        ("heads", "ict", 1, "error_mm", 0.3, 4),
        ("yaw", "pointing04", 4, "mean_error", 0, 25),
        ("occlusion", "mfr2", 4, "failed", 0, 0),
        ("groups", "portraits/test", 2, "fill_db", 14, 35),
    ],
)
def test_each_protocol_measures_its_data_set(frweb, shared, protocol, folder, limit, column, low, high):
    run = frweb(
        "evaluate", shared / "data" / folder, "--protocol", protocol, "--limit", limit, "--out", "report"
    )
    assert run.exit_code == 0
    assert low <= float(table(protocol)[-1][column]) <= high


def test_taking_the_light_off_brings_a_persons_photos_together(frweb, shared):
    for photo in shared.glob("data/yaleb/yaleB0[24]/*A[+-]050E+00.jpg"):
        Path("set", photo.parent.name).mkdir(parents=True, exist_ok=True)
        Path("set", photo.parent.name, photo.name).write_bytes(photo.read_bytes())
    assert frweb("evaluate", "set", "--protocol", "light", "--out", "report").exit_code == 0
    as_lit, even = (float(row["variance_ratio"]) for row in table("light"))
    assert even < as_lit / 2
