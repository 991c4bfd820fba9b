"""ZIPs of photos, tables of names, and who is taken to be in each photo."""

import io
import stat
import unicodedata
import zipfile

import pytest

from recovery_engine.errors import InputError
from recovery_engine.io import archives
from recovery_engine.io.archives import PhotoArchive
from recovery_engine.io.names import read_names
from recovery_engine.io.roster import LEFT_OUT, place


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def opened(content):
    return PhotoArchive(io.BytesIO(content))


def with_raw_name(raw):
    """As a packer writes it that does not set the flag for UTF-8."""
    stand_in = "x" * len(raw)
    return zipped({f"{stand_in}/1.jpg": b"a"}).replace(stand_in.encode(), raw)


def table(text):
    return read_names(io.BytesIO(text.encode()))


def people(paths, text=""):
    """The groups, each as its name, its reference and the numbers of its photos."""
    groups = {}
    for number, each in enumerate(place(paths, table(text) if text else ()).places):
        groups.setdefault(each.group, (each.name, each.reference, []))[2].append(number)
    return list(groups.values())


def test_clutter_is_passed_over_and_the_rest_is_read():
    files = {"a/": b"", "a/1.JPG": b"one", "__MACOSX/a/._1.JPG": b"", "a/.DS_Store": b"", "a/Thumbs.db": b""}
    archive = opened(zipped(files | {"./b\\2.png": b"two"}))
    assert [(each.path, archive.read(each)) for each in archive.entries] == [
        ("a/1.JPG", b"one"),
        ("b/2.png", b"two"),
    ]


@pytest.mark.parametrize("path", ["../up.jpg", "a/../../up.jpg", "/root.jpg", "C:\\x.jpg", "..\\up.jpg"])
def test_a_path_that_leads_outside_is_not_read(path):
    archive = opened(zipped({path: b"a"}))
    with pytest.raises(InputError, match="leads outside"):
        archive.read(archive.entries[0])


def test_links_odd_methods_and_damage_are_named():
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = stat.S_IFLNK << 16
    assert "link" in opened(zipped({link: b"elsewhere.jpg"})).entries[0].problem
    assert "Deflate" in opened(zipped({"a.jpg": b"a"}, zipfile.ZIP_BZIP2)).entries[0].problem
    archive = opened(zipped({"a.jpg": b"whole"}, zipfile.ZIP_STORED).replace(b"whole", b"wrong"))
    with pytest.raises(InputError, match="damaged in the ZIP"):
        archive.read(archive.entries[0])
    for content in (b"", b"text", zipped({"a.jpg": b"a"})[:-30]):
        with pytest.raises(InputError, match="not a ZIP"):
            opened(content)


def test_the_limits_hold(monkeypatch):
    monkeypatch.setattr("recovery_engine.io.zips.MAX_ENTRIES", 3)
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="entries"):
        opened(zipped({f"{number}.jpg": b"" for number in range(4)}))
    with pytest.raises(InputError, match="times its own size"):
        opened(zipped({f"{number}.jpg": bytes(100_000) for number in range(3)}))
    assert "over the limit" in opened(zipped({"a.jpg": bytes(100_001)})).entries[0].problem


def test_names_survive_as_each_system_packs_them():
    decomposed = unicodedata.normalize("NFD", "김민준 Zoë")
    assert opened(zipped({f"{decomposed}/1.jpg": b"a"})).entries[0].path == "김민준 Zoë/1.jpg"
    assert opened(with_raw_name(decomposed.encode())).entries[0].path == "김민준 Zoë/1.jpg"
    assert opened(with_raw_name("Müßig".encode("cp437"))).entries[0].path == "Müßig/1.jpg"
    with pytest.raises(InputError, match="how its names are encoded"):
        opened(with_raw_name("김민준".encode("cp949")))


@pytest.mark.parametrize("top", ["", "staff/", "export/staff/"])
def test_a_folder_is_a_person_whatever_holds_them_all(top):
    paths = [f"{top}{path}" for path in ("ann/1.jpg", "bo/1.jpg", "ann/2.jpg")]
    assert people(paths) == [("ann", "", [0, 2]), ("bo", "", [1])]


def test_nothing_else_puts_photos_together():
    assert people(["top/a.jpg", "top/b.jpg", "top/b.jpg"]) == [("a", "", [0]), ("b", "", [1]), ("b", "", [2])]
    assert [name for name, *_ in people(["x/ann/1.jpg", "x/bo/1.jpg", "y/ann/1.jpg"])] == [
        "x / ann",
        "x / bo",
        "y / ann",
    ]
    assert people(["top/ann/1.jpg"]) == [("ann", "", [0])]


@pytest.mark.parametrize(
    "text",
    [
        "file,name,reference\nann,Ann Lee,007\nbo.jpg,Bo Ng,8\n",
        "\ufeffStaff list\r\n\r\nID; File name; Full name\r\n007; top/ANN/; Ann  Lee\r\n;;\r\n8;bo;Bo Ng",
        "First name\tSurname\tRef\tPath\nAnn\tLee\t007\tC:\\x\\ann\\1.jpg\n"
        "Ann\tLee\t007\t2.jpg\nBo\tNg\t8\tBO.JPG",
        "id,reference,name,surname,folder\n1,007,Ann,Lee,ann\n2,8,Bo,Ng,top/bo.jpg",
    ],
)
def test_tables_as_people_save_them(text):
    paths = ["top/ann/1.jpg", "top/ann/2.jpg", "top/bo.jpg"]
    assert people(paths, text) == [("Ann Lee", "007", [0, 1]), ("Bo Ng", "8", [2])]


def test_a_table_needs_no_files_where_they_are_named_by_reference():
    assert people(["7.jpg", "8/a.jpg"], "name,reference\nAnn,7\nBo,8") == [
        ("Ann", "7", [0]),
        ("Bo", "8", [1]),
    ]


def test_what_a_table_leaves_out_or_adds_is_told():
    rows = table("file,name,source\nmixed/1.jpg,Ann,Passport\ngone/2.jpg,Cy,")
    roster = place(["mixed/1.jpg", "mixed/2.jpg", "bo/1.jpg"], rows)
    assert [(each.name, each.source, each.problem) for each in roster.places] == [
        ("Ann", "Passport", ""),
        ("mixed", "", LEFT_OUT),
        ("bo", "", ""),
    ]
    assert [row.line for row in roster.unmatched] == [3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a/1.jpg,Ann", "needs a row of headers"),
        ("file,name\n", "lists nobody"),
        ("file,name\n1.jpg,Ann", "line 2 of the table could be any of 2"),
        ("file,name\na,Lee, Ann", "Line 2 .* more cells"),
        ("file,name\na,Ann\na/1.jpg,Bo", "Lines 2 and 3 .* one photo"),
        ("file,name,ref\na,Ann,7\nb,Bo,7", "Lines 2 and 3 .* reference 7"),
        ("file,reference\na,1.23457E+15", "rounded the reference on line 2"),
        ("photo,image,name\na,b,Ann", "both 'photo' and 'image'"),
        ("file,name\nc,Cy", "names none of these photos"),
    ],
)
def test_a_table_in_doubt_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        people(["a/1.jpg", "b/1.jpg"], text)


def test_a_name_alone_joins_photos_of_one_folder_and_never_two_folders():
    assert people(["a/1.jpg", "b/1.jpg"], "file,name\na,Lee\nb,Lee") == [("Lee", "", [0]), ("Lee", "", [1])]
    assert people(["a/1.jpg", "b/1.jpg"], "file,name,ref\na,Lee,7\nb,Lee,7") == [("Lee", "7", [0, 1])]
    assert people(["1.jpg", "2.jpg"], "file,name\n1.jpg,Lee\n2.jpg,Lee") == [("Lee", "", [0, 1])]


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t"), ("utf-8", ",")])
def test_names_come_out_right_from_each_encoding_that_excel_saves(encoding, separator):
    text = "file;name\r\na;Zoë Müller\r\nb;Ana Peña\r\n".replace(";", separator)
    assert [row.name for row in read_names(io.BytesIO(text.encode(encoding)))] == ["Zoë Müller", "Ana Peña"]


def test_a_zip_says_when_its_names_are_a_guess_and_is_read_by_content():
    assert "may be wrong" in opened(with_raw_name("Kovač".encode("cp852")[:4] + b"\x86")).caution
    assert opened(with_raw_name("Kovač".encode())).caution == ""
    archive = opened(zipped({"a.dat": b"\xff\xd8\xff\xe0", "b": b"text", "$RECYCLE.BIN/c.jpg": b""}))
    assert [bool(each.problem) for each in archive.entries] == [False, True]
    assert archive.clutter == ["$RECYCLE.BIN/c.jpg"]
