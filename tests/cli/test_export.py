import shutil

from PIL import Image


def test_results_of_one_name_are_kept_apart_and_a_damaged_one_is_named(frweb, save, head, tmp_path):
    frweb("recover", save("a.png", head), save("other/a.png", head[:, ::-1]), "--out", "first")
    (tmp_path / "second").mkdir()
    (tmp_path / "first" / "a-2").rename(tmp_path / "second" / "a")
    broken = shutil.copytree(tmp_path / "first" / "a", tmp_path / "first" / "broken")
    (broken / "face.glb").write_bytes(b"glTF")

    for _ in range(2):
        run = frweb("export", "first", "second", "--as", "portrait", "--as", "STL", "--out", "files")
    assert run.exit_code == 1
    assert "broken: The result's face.glb is damaged" in run.stderr
    assert {path.name for path in (tmp_path / "files").iterdir()} == {
        f"{stem}-reconstruction-{name}" for stem in ("a", "a-2") for name in ("portrait.png", "face.stl")
    }
    assert Image.open(tmp_path / "files" / "a-reconstruction-portrait.png").size == (480, 640)


def test_a_folder_without_results_is_refused(frweb):
    run = frweb("export", ".", "--as", "ply", "--out", "files")
    assert (run.exit_code, "holds no result" in run.stderr) == (1, True)
