"""Blocks and pictures to an archival PDF, with Typst."""

import functools
import json
import re
import tempfile
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

import typst
from fontTools.ttLib import TTFont, TTLibError

from frweb.reports.document.blocks import END_ISOLATE, ISOLATE

TEMPLATE = Path(__file__).with_name("report.typ")
_FONT_FOLDERS = [str(files(package)) for package in ("manimgx_fonts", "manimgx_fonts_cjk")]
# Line ends, the joiners that Persian and Indic spelling need, marks of direction and variation selectors.
_INVISIBLE = re.compile(f"[\n\u200b-\u200f\u061c\ufe00-\ufe0f\U000e0100-\U000e01ef{ISOLATE}{END_ISOLATE}]")
_UNDRAWN = re.compile(r'the text `"(.+)"` could not be displayed')
_MOST_TRIES = 20


def typeset(document: Mapping[str, Any], pictures: Mapping[str, bytes], made_at: datetime) -> bytes:
    """A character that no font has is printed as its number, such as [U+0F56]. PDF/A allows no blank box."""
    used = {each for text in _strings(document) for each in text if not _INVISIBLE.match(each)}
    # Other controls would be unseen, or would reverse the text that follows them.
    spelt = {each for each in used if unicodedata.category(each)[0] == "C" and each != "\t"}
    fonts = _fonts(with_system=False)
    if lacking := _lacking(used - spelt - {"\t"}, fonts):
        spelt |= _lacking(lacking, fonts := _fonts(with_system=True))
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {**pictures, TEMPLATE.name: TEMPLATE.read_bytes()}.items():
            Path(folder, name).write_bytes(content)
        for _ in range(_MOST_TRIES):
            try:
                return _compile(Path(folder), _spelling_out(document, spelt), fonts, made_at)
            except typst.TypstError as error:
                # A letter with a mark from another script: a font has each, but none has both.
                if not (undrawn := _undrawn(error) - spelt):
                    break
                spelt |= undrawn
        marks = {each for each in used if unicodedata.category(each)[0] == "M"}
        return _compile(Path(folder), _spelling_out(document, spelt | marks), fonts, made_at)


def _compile(folder: Path, document: object, fonts: typst.Fonts, made_at: datetime) -> bytes:
    return typst.compile(
        folder / TEMPLATE.name,
        font_paths=fonts,
        sys_inputs={"document": json.dumps(document)},
        pdf_standards="a-2b",
        timestamp=made_at.replace(microsecond=0),
    )


def _undrawn(error: typst.TypstError) -> set[str]:
    quoted = "".join(_UNDRAWN.findall(error.diagnostic))
    text = re.sub(r"\\u\{(\w+)\}", lambda found: chr(int(found[1], 16)), quoted)
    return {each for each in text if not each.isascii()}


@functools.cache
def _fonts(with_system: bool) -> typst.Fonts:
    """The system's are used only for a script that ours lack, so that reports look alike everywhere."""
    return typst.Fonts(include_system_fonts=with_system, font_paths=_FONT_FOLDERS)


def _lacking(characters: set[str], fonts: typst.Fonts) -> set[str]:
    lacking = {each for each in characters if not each.isascii()}
    for font in sorted(fonts.fonts(), key=lambda font: (len(font.family), font.family)):
        if lacking and font.path:
            lacking -= _characters_of(font.path, font.index)
    return lacking


@functools.lru_cache(maxsize=32)
def _characters_of(path: str, index: int) -> frozenset[str]:
    try:
        with TTFont(path, fontNumber=index, lazy=True) as font:
            font.setGlyphOrder([str(number) for number in range(font["maxp"].numGlyphs)])  # names are slow
            return frozenset(map(chr, font.getBestCmap() or ()))
    except (TTLibError, OSError, KeyError):
        return frozenset()


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(each)


def _spelling_out(document: object, characters: Collection[str]) -> object:
    spellings = {ord(each): f"[U+{ord(each):04X}]" for each in characters} | {ord("\t"): " "}

    def spelt(value: object) -> object:
        if isinstance(value, Mapping):
            return {key: spelt(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(spelt, value))
        return value.translate(spellings) if isinstance(value, str) else value

    return spelt(document)
