"""The manual's links, and its account of the layout."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each relative link or picture."""
    for token in (child for block in tokens(page) for child in block.children or []):
        if (address := token.attrGet("href") or token.attrGet("src")) and "://" not in address:
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    headings = [found[n + 1].content for n, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_anchor_and_picture_resolves():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.is_file() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_and_picture_can_be_reached_from_the_readme():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        reached.add(page := waiting.pop())
        if page in PAGES:
            waiting += {target for target, _ in links(page)} - reached
    assert set(DOCS.rglob("[!.]*.*")) - reached == set()


@pytest.mark.parametrize(
    ("folder", "patterns"),
    [
        ("recovery_engine", ["*/__init__.py", "[!_]*.py"]),
        ("frweb", ["*/__init__.py"]),
        ("frontend/src", ["*/*.ts", "*/*.css"]),
        ("tests", ["*/**/*.py"]),
    ],
)
def test_the_architecture_names_exactly_the_packages_that_exist(folder, patterns):
    section = (DOCS / "architecture.md").read_text("utf-8").split(f"## `{folder}`\n")[1].split("\n## ")[0]
    first_column = " ".join(re.findall(r"(?m)^\|(.+?)\|", section))
    files = [path.relative_to(ROOT / folder) for each in patterns for path in (ROOT / folder).glob(each)]
    assert set(re.findall(r"`(\w+)`", first_column)) == {path.parts[0].removesuffix(".py") for path in files}
