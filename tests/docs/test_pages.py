"""The manual's links lead somewhere, and nothing in it is out of reach."""

import re

import pytest

from benchmarks.figures import ROOT, pages

DOCS = ROOT / "docs"


def links(page):
    """Each one's file and anchor, whether it stands in the text or at the foot."""
    text = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)
    found = re.findall(r"(?:\]\(|^\[[\w-]+\]: )(?!http)([^)#\s]*)#?([^)\s]*)", text, re.M)
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.glob("*.md")) - {target for target, _ in links(index)} == {index}


def test_every_picture_is_shown():
    shown = {target for page in pages() for target, _ in links(page)}
    assert set(DOCS.glob("pictures/*")) <= shown
