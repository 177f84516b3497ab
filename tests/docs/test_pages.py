"""The manual's links lead somewhere, what it names exists, and nothing in it is out of reach."""

import re

import pytest

from benchmarks.figures import ROOT, pages
from epivane.cli.app import COMMANDS, build

DOCS = ROOT / "docs"
CHAPS_FLAGS = {"--model-name"}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def links(page):
    """Each one's file and anchor, whether it stands in the text or at the foot."""
    text = prose(page)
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


@pytest.fixture(scope="module")
def flags():
    app = build()
    arguments = (each for name in COMMANDS for each in app[name].assemble_argument_collection())
    return {"--help", *(name for argument in arguments for name in argument.names)}


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_the_flags_and_source_files_that_a_page_names_exist(page, flags):
    spans = re.findall(r"`([^`\n]+)`", prose(page))
    own = [span for span in spans if span.startswith(("-", "epivane "))]
    if page.name not in ("accuracy.md", "pretrained.md", "speed.md"):  # Benchmarks' flags.
        assert set(re.findall(r"(?<!\S)--?[a-z][a-z-]*", " ".join(own))) - flags <= CHAPS_FLAGS
    for span in spans:
        if re.fullmatch(r"(tests|benchmarks|scripts|outputs)/[\w./]*|\w+/[\w/]+\.py", span):
            assert (ROOT / span).exists() or (ROOT / "src" / "epivane" / span).exists()
