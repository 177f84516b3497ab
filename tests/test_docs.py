"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import epivane
from epivane.cli.app import build, main
from tests.panels import make_panel, seasonal_counts

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# What a page's examples take as given.
GIVEN = {"cases.csv", "growth.py", "epivane-out"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    words = (shlex.split(line.partition(" > ")[0], comments=True) for line in lines)
    return [line[1:] for line in words if line[:1] == ["epivane"]]


def needs_outside_data(command):
    """Files of the reader's own, or a download."""
    files = [word for word in command if re.search(r"\.(csv|xlsx|geojson|json|toml)$", word)]
    return (
        command[0] in ("study", "fetch")
        or "jhu" in command
        or any(name.split("/")[0] not in GIVEN for name in files)
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = make_panel(seasonal_counts(2, 215)).to_frame().drop("target")
    frame.with_columns(frame["location"].replace("A", "Tainan City")).write_csv("cases.csv")
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, folder):
    names = {"epivane": epivane, "panel": epivane.read("cases.csv"), "__name__": "example"}
    for code in blocks(page, "python"):
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code)
        else:
            exec(code, names)
    for command in commands(page):
        build().parse_args(
            [word for word in command if "--config" not in command or word == command[0]],
            exit_on_error=False,
        )
        if not needs_outside_data(command):
            main(command)
    assert (folder / "cases.csv").exists()
