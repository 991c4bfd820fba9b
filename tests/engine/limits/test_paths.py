"""No path or address inside a file reaches what lies outside it. test_video.py has playlists."""

import io
import socket
import stat

import pytest

from recovery_engine.errors import InputError
from recovery_engine.io.archives import PhotoArchive
from recovery_engine.io.exchange.files import read_annotations
from recovery_engine.io.scans import read_scan
from tests.engine.limits.making import glb, obj, picture, ply, zipped

PLANTED = [200, 30, 90]


@pytest.fixture
def inner(tmp_path, monkeypatch):
    """An empty folder, beside a picture and a material that nothing in it may reach."""
    (tmp_path / "planted.png").write_bytes(picture(colour=tuple(PLANTED)))
    (tmp_path / "planted.mtl").write_text("newmtl a\nmap_Kd own.png\n")
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path / "inner"


@pytest.fixture
def ways_out(inner):
    """Gives every way to name a planted file. Afterwards, nobody has come to the server that one names."""
    (inner / "up").symlink_to(inner.parent)
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def ways_out(name):
            (inner / f"link-{name}").symlink_to(target := inner.parent / name)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/{name}"
            relative = [name, f"../{name}", f"..\\{name}", f"a/../../{name}", f"%2e%2e/{name}"]
            return [*relative, str(target), target.as_uri(), f"link-{name}", f"up/{name}", address]

        yield ways_out
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


MESHES = {
    "map_Kd": lambda path: {"a.obj": obj(), "a.mtl": f"newmtl a\nmap_Kd {path}\n".encode()},
    "mtllib": lambda path: {"a.obj": obj(path), "own.png": picture()},
    "TextureFile": lambda path: {"a.ply": ply(comment=f"TextureFile {path}")},
    "uri": lambda path: {"a.glb": glb(change=lambda tree: tree.update(images=[{"uri": path}]))},
}


def textures(inner, files):
    """As read from a folder, from a ZIP in it, and from an upload."""
    for name, content in (files | {"a.zip": zipped(files)}).items():
        (inner / name).write_bytes(content)
    mesh = next(iter(files))
    scans = read_scan(inner / mesh), read_scan(inner / "a.zip"), read_scan(io.BytesIO(files[mesh]), mesh)
    return [None if scan.texture is None else scan.texture[0, 0].tolist() for scan in scans]


@pytest.mark.parametrize("keyword", MESHES)
def test_a_mesh_reads_a_file_of_its_own_and_none_outside(inner, ways_out, keyword):
    planted = "planted.mtl" if keyword == "mtllib" else "planted.png"
    for path in ways_out(planted):
        assert textures(inner, MESHES[keyword](path)) == [None] * 3, path
    own = MESHES[keyword](planted) | {planted: (inner.parent / planted).read_bytes()}
    assert textures(inner, own) == [PLANTED, PLANTED, None]


def test_a_glb_takes_no_vertices_from_outside(inner, ways_out):
    (inner.parent / "planted.bin").write_bytes(content := glb().partition(b"BIN\0")[2])

    def read(path):
        (inner / "a.glb").write_bytes(glb(change=lambda tree: tree["buffers"][0].update(uri=path)))
        return read_scan(inner / "a.glb")

    for path in ways_out("planted.bin"):
        with pytest.raises(InputError, match="not a readable GLB"):
            read(path)
    (inner / "own.bin").write_bytes(content)
    assert len(read("own.bin").triangles) == 1


def test_a_zip_writes_nowhere_and_its_links_are_not_followed(inner):
    before, link = sorted(inner.parent.rglob("*")), (stat.S_IFLNK | 0o777) << 16
    outside = ["../a.png", "..\\a.png", "a/../../a.png", f"{inner}/a.png", "C:\\a.png"]
    archive = PhotoArchive(io.BytesIO(zipped(dict.fromkeys(outside, picture()))))
    assert [entry.problem for entry in archive.entries] == ["Its path leads outside the folder."] * 5
    archive = PhotoArchive(io.BytesIO(zipped({"a.png": "planted.png"}, external_attr=link)))
    with pytest.raises(InputError, match="It is a link"):
        archive.read(archive.entries[0])
    files = MESHES["map_Kd"]("a.png") | {"a.png": str(inner.parent / "planted.png")}
    linking = zipped({f"../{name}": content for name, content in files.items()}, external_attr=link)
    assert read_scan(io.BytesIO(linking), "a.zip").texture is None
    assert sorted(inner.parent.rglob("*")) == before


def test_xml_fetches_no_entity_and_no_definition(inner, ways_out):
    for path in ways_out("planted.mtl"):
        for doctype in (f'[<!ENTITY a SYSTEM "{path}">]', f'SYSTEM "{path}"'):
            document = f"<!DOCTYPE annotations {doctype}><annotations>&a;</annotations>"
            with pytest.raises(InputError, match=r"declares entities|undefined entity"):
                read_annotations(io.BytesIO(document.encode()), "a.xml")
