import io

import numpy as np
import pytest
from PIL import Image

from recovery_engine.errors import InputError
from recovery_engine.io import sidecars
from recovery_engine.research.evaluation.labels import read_labels

POINTS = np.arange(136).reshape(68, 2) + 0.5


def pts(rows):
    return "version: 1\nn_points: 68\n{\n" + "\n".join(rows) + "\n}\n"


@pytest.mark.parametrize(
    "respell", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").replace(" ", "\t")]
)
def test_points_count_from_one(respell):
    text = respell(pts(f"{x} {y}" for x, y in POINTS))
    assert np.array_equal(sidecars.read_points(io.BytesIO(text.encode())), POINTS - 1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(["1 2"] * 5, "holds 5"), (["1,5 2,5"] * 68, "Point 1 is '1,5 2,5'"), (["nan 2"] * 68, "Point 1")],
)
def test_bad_points_name_the_file_and_the_fault(tmp_path, rows, cause):
    (tmp_path / "a.pts").write_text(pts(rows))
    with pytest.raises(InputError, match=f"a.pts.*{cause}"):
        sidecars.points_beside(tmp_path / "a.jpg")


@pytest.mark.parametrize("mode", ["1", "L", "RGB", "transparent"])
def test_a_mask_reads_alike_however_it_was_saved(tmp_path, mode):
    mask = np.eye(8, dtype=bool)
    image = Image.fromarray(mask)
    if mode == "transparent":
        image = Image.merge("LA", [Image.new("L", (8, 8), 255), image.convert("L")])
    image.convert("RGBA" if mode == "transparent" else mode).save(tmp_path / "a.mask.png")
    assert np.array_equal(sidecars.mask_beside(tmp_path / "a.jpg"), mask)


@pytest.mark.parametrize(
    "text",
    [
        "a.jpg,Old\nb.jpg,Young\n",
        "group\tfile\nOld\ta.jpg\nYoung\tb.jpg\n",
        '\ufeffOur test set\r\n\r\nFile;Group\r\n;\r\nA.JPG; Old\r\n"b.jpg";Young;extra\r\n',
    ],
)
def test_labels_read_alike_however_they_were_saved(tmp_path, text):
    (tmp_path / "groups.csv").write_text(text, "utf-8")
    keys = {tmp_path / name: (name,) for name in ("a.jpg", "b.jpg")}
    assert list(read_labels(tmp_path / "groups.csv", keys).values()) == ["Old", "Young"]


@pytest.mark.parametrize(
    ("text", "cause"), [("b.jpg,Old\n", "For a.jpg"), ("a.jpg,Old\na.jpg,Young\n", "two labels")]
)
def test_missing_and_conflicting_labels_are_named(tmp_path, text, cause):
    (tmp_path / "groups.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "groups.csv", {tmp_path / "a.jpg": ("a.jpg",)})
