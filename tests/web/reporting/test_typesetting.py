from datetime import UTC, datetime

import numpy as np
import pypdfium2
import pytest

from frweb.reports.document import typesetting
from frweb.reports.document.blocks import facts, own, paragraph, table
from tests.web.reporting.reading import pages, places

FRAME = dict.fromkeys(("title", "name", "unit", "footer", "mark"), "-") | {"is_alarm": True}


def typeset(*blocks):
    return typesetting.typeset(FRAME | {"blocks": blocks}, {}, datetime(2026, 1, 1, tzinfo=UTC))


@pytest.fixture
def no_system_fonts(monkeypatch):
    shipped = typesetting._fonts(with_system=False)
    monkeypatch.setattr(typesetting, "_fonts", lambda with_system: shipped)


@pytest.mark.usefixtures("no_system_fonts")
def test_names_in_many_scripts_are_printed_with_the_fonts_that_frweb_brings():
    names = [
        "김민준",
        "王小明",
        "山田たろう",
        "Nguyễn",
        "Ελένη",
        "Иван",
        "สมชาย",
        "त्रिपाठी",
        "አበበ",
        "ნინო",
        "தமிழ்",
    ]
    (page,) = pages(typeset(*(paragraph(own(name)) for name in names), paragraph(own("محمد דוד"))))
    assert [name for name in names if name not in page] == []
    assert set("محمددוד") <= set(page)
    assert "[U+" not in page


def test_arabic_letters_are_joined():
    def ink(name):
        page = pypdfium2.PdfDocument(typeset(paragraph(own(name))))[0]
        return np.array(page.render(1.5, grayscale=True).to_pil())

    assert (ink("سلم") != ink("س\u200cل\u200cم")).any()
    assert (ink("سلم") == ink("س\u200dل\u200dم")).all()


def test_a_name_runs_right_to_left_and_leaves_the_sentence_in_order():
    box = places(typeset(paragraph(f"By {own('אב')}, 7 Jan")))
    assert box["y"][0] < box["ב"][0] < box["א"][0] < box["7"][0] < box["J"][0]


@pytest.mark.usefixtures("no_system_fonts")
@pytest.mark.parametrize(
    ("given", "printed"),
    [
        ("བ", "[U+0F56]"),
        ("photo\u202egpj.exe", "photo[U+202E]gpj.exe"),
        ("a\x07\ue000\ufeff", "a[U+0007][U+E000][U+FEFF]"),
        ("a\u1cdb", "a[U+1CDB]"),
    ],
)
def test_what_cannot_be_drawn_is_spelt_out(given, printed):
    assert printed in pages(typeset(paragraph(own(given))))[0]


def test_text_is_never_markup():
    text = '#read("/etc/hostname") *b* _i_ $x$ <l> @r `c` \\n -- ] "q"'
    (page,) = pages(typeset(paragraph(own(text)), facts([("A", text)]), table({"B": 1}, [[text]])))
    assert page.count(text) == 3


def test_a_long_name_stays_inside_its_column_and_a_long_note_runs_on():
    assert places(typeset(table({"A": 1, "B": 3}, [["w" * 254 + "z", "k"]])))["z"][2] < 200
    note = "\n".join(f"n{number}" for number in range(90))
    for block in (table({"A": 3, "B": 1}, [["a", note]]), facts([("A", note)])):
        first, second = pages(typeset(block))
        assert "n89" in second
        assert set(note.split()) <= set(f"{first} {second}".split())
