import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

FILES = {
    "face.glb",
    "frontal.png",
    "provenance.png",
    "restored.png",
    "coefficients.npy",
    "result.json",
    "photo.jpg",
}


def summary(name):
    return json.loads(Path("out", name, "result.json").read_text())


def test_a_batch_goes_on_past_bad_inputs_and_names_each(frweb, save, head):
    save("in/blank.png", np.zeros((80, 80), np.uint8))
    save("in/김 [bold]é.png", head)
    Path("in/text.jpg").write_text("no picture")
    Path("in/door.MP4").write_bytes(b"\0\0\0\x20ftypisom")
    run = frweb("recover", "in", "absent.jpg", "--out", "out")
    assert run.exit_code == 1
    for message in (
        "blank.png: No face",
        "door.MP4: The file is an MP4 or MOV file, but no frame can be decoded",
        "text.jpg: The file is not an image",
        "absent.jpg: The file cannot be read",
    ):
        assert message in run.stderr
    assert {path.name for path in Path("out/김 [bold]é").iterdir()} == FILES
    assert len(list(Path("out").iterdir())) == 1


def test_inputs_of_one_name_stay_apart_across_runs(frweb, save, head):
    first, second = save("a/x.png", head), save("b/x.png", head[:, ::-1])
    for inputs in ([first], [second], [second, first]):
        assert frweb("recover", *inputs, "--out", "out").exit_code == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["x", "x-2"]
    assert summary("x")["roll"] * summary("x-2")["roll"] < 0


def test_a_group_says_so_and_another_face_can_be_chosen(frweb, save, head):
    photo = save("group.png", np.hstack([head, head[:, ::-1]]))
    assert "holds 2 faces" in frweb("recover", photo, "--out", "out").stderr
    frweb("recover", photo, "--out", "out", "--face", 2)
    assert abs(summary("group")["face"]["x"] - summary("group-2")["face"]["x"]) > 200


def test_the_mask_beside_a_photo_is_used_in_the_upright_frame(frweb, save, head):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(head[:220])).save("x.jpg", exif=exif, quality=95)
    mask = np.zeros((220, 240), bool)
    mask[130:170, 90:150] = True
    save("x.mask.png", mask)
    assert frweb("recover", ".", "--out", "out").exit_code == 0
    assert (summary("x")["mask_source"], summary("x")["image_size"]) == ("given", [240, 220])
    assert np.array_equal(Image.open("out/x/mask.png"), mask)


def test_options_reach_the_engine(frweb, save, head):
    photos = save("a.png", head), save("b.png", head[:, ::-1])
    flags = [
        "--together",
        "--neutral",
        "--solver",
        "l1",
        "--no-even-light",
        "--no-refine",
        "--no-find-occlusion",
    ]
    assert frweb("recover", *photos, "--out", "out", "--yaw", -12, *flags).exit_code == 0
    result = summary("a")
    assert result["recipe"]["settings"] == {
        "solver": "l1", "find_occlusion": False, "even_light": False, "refine": False, "neutral": True,
    }  # fmt: skip
    assert (result["yaw"], len(result["other_views"])) == (-12, 1)


@pytest.mark.slow
def test_several_processes_give_what_one_gives_and_in_order(frweb, save, head):
    photos = save("a/x.png", head), "absent.jpg", save("b/x.png", head[:, ::-1])
    one, two = (frweb("recover", *photos, "--out", f"out/{jobs}", "--jobs", jobs) for jobs in (1, 2))
    assert (two.exit_code, two.stderr, two.stdout) == (1, one.stderr, one.stdout.replace("out/1", "out/2"))
    for name in ("x", "x-2"):
        assert summary(f"2/{name}")["roll"] == pytest.approx(summary(f"1/{name}")["roll"], abs=0.1)


def test_help_imports_no_numerical_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "frweb", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "recover" in run.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "cv2", "numba", "cupy", "PIL", "joblib", "django"}


def test_a_bad_model_or_device_stops_before_any_work(frweb, save, head, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    photo = save("a.png", head)
    for option, cause in ((["--model", photo], "not a face model"), (["--device", "cuda"], "needs CuPy")):
        run = frweb("recover", photo, "--out", "out", *option)
        assert (run.exit_code, cause in run.stderr, Path("out").exists()) == (1, True, False)
