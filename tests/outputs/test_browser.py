"""The bulletin in Chromium. Every test also fails on a console message or a request."""

import json
import shutil
from dataclasses import replace
from urllib.parse import urlparse

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

import epivane
from epivane.core.panel import Location
from tests.panels import make_panel, seasonal_counts

HOSTILE = "../</script><img src=x onerror=alert(1)>"
NAMES = ["São Paulo", HOSTILE, "=CMD(1)", *(f"District {number}" for number in range(37))]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bulletins")
    values = seasonal_counts(len(NAMES), 260)
    values[:3, -1], values[-1, -3:] = [3000, 2000, 1000], np.nan
    panel = replace(make_panel(values), locations=tuple(Location(name, name) for name in NAMES))
    features = [
        {
            "properties": {"name": name},
            "geometry": {
                "type": "Polygon",
                "coordinates": [[[x, 0], [x + 1, 0], [x + 1, 1], [x, 1], [x, 0]]],
            },
        }
        for x, name in enumerate(NAMES[:3])
    ]
    (folder / "map.geojson").write_text(json.dumps({"features": features}), encoding="utf-8")
    epivane.forecast(panel.until(257), model="flat").write(
        folder / "map", map=folder / "map.geojson"
    )
    epivane.forecast(panel, model="flat").write(folder / "grid", previous=folder / "map")
    epivane.forecast(panel.take([0]).until(20), model="flat").write(folder / "short")
    return folder


@pytest.fixture
def visit(browser, folder):
    context, faults = browser.new_context(), []
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    requests = []
    context.on("request", lambda request: requests.append(request.url))

    def visit(name, width=1200):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((folder / name / "report.html").as_uri())
        page.wait_for_selector("#fan svg")
        return page

    yield visit
    context.close()
    assert faults == []
    assert [url[-11:] for url in requests if urlparse(url).scheme != "blob"] == ["report.html"]


def names(page):
    return page.locator("#ranking tbody a").all_inner_texts()


def test_search_and_sort(visit):
    page = visit("grid")
    assert (names(page)[:3], len(names(page))) == (NAMES[:3], 20)
    page.fill("#ranking input", "sao")
    assert names(page) == ["São Paulo"]
    page.fill("#ranking input", "")
    page.click("#ranking .more")
    page.click("#ranking th:has-text('Latest') button")
    assert names(page)[:3] == NAMES[:3]
    page.click("#ranking th:has-text('Latest') button")
    assert names(page)[-4:] == [*NAMES[2::-1], "District 36"]
    page.click("#ranking th:has-text('Location') button")
    assert [name for name in names(page) if name in NAMES[3:]] == NAMES[3:]


def test_selection_from_the_table_the_list_and_the_grid(visit):
    page = visit("grid")
    title = page.locator("#fan .role-title-text")
    page.locator("#ranking tbody a").nth(1).click()
    expect(title).to_have_text(HOSTILE)
    expect(page.locator("#periods tbody td").nth(1)).to_have_text("2,000")
    page.select_option("#forecasts select", index=39)
    expect(page.locator("#forecasts .facts")).to_contain_text("Not reported since")
    page.click("[data-step='1']")
    expect(title).to_have_text("São Paulo")
    page.locator("#overview").scroll_into_view_if_needed()
    page.locator("#overview .mark-rect.role-mark path[aria-label*='=CMD']").first.click()
    expect(title).to_have_text("=CMD(1)")


def test_selection_from_the_map(visit):
    page = visit("map")
    page.locator("#overview").scroll_into_view_if_needed()
    page.locator("#overview .mark-shape path[aria-label*='=CMD']").click(position={"x": 9, "y": 9})
    expect(page.locator("#fan .role-title-text")).to_have_text("=CMD(1)")


def test_charts_and_tables_export(visit, tmp_path):
    page = visit("grid")
    page.select_option("#forecasts select", index=1)
    for kind, start in (("png", b"\x89PNG"), ("svg", b"<svg")):
        with page.expect_download() as saved:
            page.click(f"#fan [data-save={kind}]")
        assert saved.value.suggested_filename == f"forecast-script-img-src-x-onerror-alert-1.{kind}"
        assert saved.value.path().read_bytes().startswith(start)
    with page.expect_download() as saved:
        page.click("text=Tables for Excel")
    saved.value.save_as(tmp_path / "tables.xlsx")
    assert openpyxl.load_workbook(tmp_path / "tables.xlsx")["Alerts"].max_row == len(NAMES) + 1
    page.evaluate("addEventListener('copy', e => window.copied = e.clipboardData.getData('text'))")
    page.click("#ranking .copy")
    assert [line.split("\t")[1] for line in page.evaluate("copied").split("\n")][3] == "'=CMD(1)"


@pytest.mark.parametrize("name", ["grid", "map", "short"])
def test_it_fits_a_phone_and_prints_every_chart(visit, name):
    page = visit(name, width=360)
    assert page.pdf().startswith(b"%PDF")
    expect(page.locator(".canvas > svg")).to_have_count(page.locator(".chart").count())
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.eval_on_selector("#ranking .scroll", "box => box.scrollWidth <= box.clientWidth")
