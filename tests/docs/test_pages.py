"""The manual's examples run, and its links lead somewhere."""

import datetime as dt
import json
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

import epivane
from epivane.cli.app import build, main
from tests.panels import make_panel, seasonal_counts

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a download or a hub's files. tests/studies and tests/outputs run their like.
ONLY_PARSED = {"study", "jhu", "model-output", "tasks.json", "app"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    words = (shlex.split(line.partition(" > ")[0], comments=True) for line in lines)
    return [line[1:] for line in words if line[:1] == ["epivane"]]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With every file that the examples take as given."""
    monkeypatch.chdir(tmp_path)
    cases = (
        make_panel(seasonal_counts(2, 215), start=dt.date(2020, 11, 14)).to_frame().drop("target")
    )
    cases = cases.with_columns(cases["location"].replace("A", "Tainan City"))
    cases.write_csv("cases.csv")
    cases.write_excel("cases.xlsx")
    for year in (2023, 2024):
        cases.filter(pl.col("date").dt.year() == year).write_csv(f"{year}.csv")
    cases.select("location", "date", rainfall=pl.col("value") % 17 / 2).write_csv("weather.csv")
    rows = cases.select(district="location", onset="date", age=pl.col("value").cast(int) % 80)
    pl.concat([rows, rows[::3]]).with_row_index("id").write_csv("linelist.csv")
    Path("census.csv").write_text("location,population\nTainan City,1800000\nB,50000\n")
    square = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}
    areas = [{"properties": {"name": "Tainan City"}, "geometry": square}]
    Path("districts.geojson").write_text(json.dumps({"features": areas}))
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
        build().parse_args(command, exit_on_error=False)
        if ONLY_PARSED.isdisjoint(command):
            main(command)
            assert "--out" not in command or Path(command[command.index("--out") + 1]).exists()


@pytest.mark.parametrize("name", sorted(set(dir(epivane)) - {"LEVELS"}))
def test_every_public_name_is_described(name):
    assert len(getattr(epivane, name).__doc__) > 30
