import io

from PIL import Image

from recovery_engine.io import folders


def image(kind):
    Image.new("RGB", (8, 8)).save(content := io.BytesIO(), kind)
    return content.getvalue()


def make(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def test_every_file_is_an_input_a_companion_skipped_by_name_or_counted(tmp_path):
    photos = {"a.JPG": b"", "b/1.jp2": image("JPEG2000"), "c/IMG0001": image("JPEG"), "d/1.dat": image("PNG")}
    companions = {"a.mask.png": b"", "head.mtl": b'map_Kd -bm 1 "Maps\\Skin.JPG"', "maps/skin.jpg": b""}
    skipped = {"notes.txt": b"text", "door": image("JPEG") * 3}
    clutter = [
        "#recycle/f/1.jpg",
        "#recycle/g/1.jpg",
        "b/@eaDir/1.jpg",
        ".old/1.jpg",
        "._a.JPG",
        "out/face.glb",
    ]
    make(root := tmp_path / "root", photos | companions | skipped | dict.fromkeys(clutter, b""))
    make(root, {"head.obj": b"", "out/result.json": b""})
    listing = folders.list_folder(root)
    assert listing.inputs == [root / name for name in [*photos, "head.obj"]]
    assert listing.skipped == {root / "notes.txt": folders.NOT_A_PHOTO}
    assert listing.clips == [root / "door"]
    assert listing.left_out == {"#recycle": 2, "@eaDir": 1, ".old": 1, "._*": 1, "earlier results": 2}


def test_a_linked_folder_is_read_once_and_a_loop_is_named(tmp_path):
    make(tmp_path, {"root/a/1.jpg": b"", "elsewhere/1.jpg": b""})
    links = {"e": "../elsewhere", "f": "../elsewhere", "a/up": "..", "twin": "a", "gone": "nothing"}
    for name, target in links.items():
        (tmp_path / "root" / name).symlink_to(target)
    listing = folders.list_folder(root := tmp_path / "root")
    assert listing.inputs == [root / "a/1.jpg", root / "e/1.jpg"]
    assert listing.skipped.keys() == {root / name for name in ("f", "a/up", "twin", "gone")}
