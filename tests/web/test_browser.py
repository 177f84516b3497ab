"""The app as a person uses it. Every test also fails on a script's error or a request elsewhere."""

import io
import re
import zipfile

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.runs import cases

expect.set_options(timeout=60_000)
AMBIGUOUS = "date,cases\n" + "".join(f"{day:02}/01/2024,{day % 5 + 3}\n" for day in range(1, 13))


@pytest.fixture
def tab(browser):
    faults, contexts = [], {}

    def opened(address, **options):
        key = str(options)
        if key not in contexts:
            context = contexts[key] = browser.new_context(**options)
            context.set_default_timeout(60_000)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("request", lambda request: faults.extend(elsewhere(request.url)))
        page = contexts[key].new_page()
        page.goto(address)
        return page

    yield opened
    for context in contexts.values():
        context.close()
    assert faults == []


def elsewhere(address):
    return [] if re.match(r"(blob:)?http://127\.0\.0\.1:|data:", address) else [address]


def drop(page, name, content):
    content = content if isinstance(content, str) else content.write_csv()
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    }"""
    with page.expect_navigation():
        page.evaluate(script, [name, content])


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def bulletin(page):
    page.wait_for_url(re.compile("/bulletins/"))
    return page.frame_locator("iframe").locator("body")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_text(name, exact=True).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def start_slow_comparison(page):
    page.get_by_role("link", name="Compare models").click()
    page.get_by_text("Other models").click()
    page.get_by_label("lstm", exact=True).check()
    press(page, "Compare")
    expect(page.locator("#step")).to_contain_text(re.compile(r"\w"))


def test_a_first_week_and_a_second(app, tab):
    page = tab(app.address)
    assert "token" not in page.url
    drop(page, "weekly.csv", cases(120))
    total = f"{cases(120)['value'].sum():,.0f}"
    expect(page.locator(".lead")).to_contain_text(re.compile(f"3 places.*120 weeks.*{total}"))
    expect(page.locator(".chart svg")).to_be_visible()
    press(page, "Make the bulletin")
    expect(bulletin(page).locator("h1").first).to_be_visible()
    assert downloaded(page, "Web page")[0] == "weekly-2020-04-18.html"
    for button, part in (("Word", "word/document.xml"), ("Excel", "xl/workbook.xml")):
        assert part in zipfile.ZipFile(io.BytesIO(downloaded(page, button)[1])).namelist()

    page.get_by_role("link", name="Data", exact=True).click()
    outbreak = pl.when(pl.col("date") == pl.col("date").max(), location="B").then(900)
    drop(page, "export (2).csv", cases(121).with_columns(value=outbreak.otherwise("value")))
    expect(bulletin(page)).to_contain_text(re.compile(r"\bnew\b", re.IGNORECASE))
    alerts = pl.read_csv(app.home / "weekly/bulletins/2020-04-25/alerts.csv")
    assert alerts.filter(location="B")["change"].item() == "new"
    with page.expect_navigation():
        page.get_by_label("Latest period").select_option(label="18 April 2020")
    assert page.url.endswith("2020-04-18")

    page.get_by_role("link", name="Data", exact=True).click()
    expect(page.locator(".rows").first).to_have_text(
        re.compile(r"^\s*export \(2\).csv\s*Remove\s*$")
    )
    drop(page, "one week.csv", cases(122).filter(pl.col("date") == pl.col("date").max()))
    bulletin(page)
    page.get_by_role("link", name="Data", exact=True).click()
    expect(page.locator(".lead")).to_contain_text("122 weeks")
    drop(page, "by mistake.csv", cases(110))
    expect(page.locator(".notice").first).to_contain_text("ends before")
    expect(page.locator(".lead")).to_contain_text("122 weeks")


def test_a_question_is_asked_once_and_can_be_changed(app, tab):
    page = tab(app.address, viewport={"width": 360, "height": 700})
    drop(page, "unclear.csv", AMBIGUOUS)
    expect(page.get_by_role("button", name="Make the bulletin")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label(re.compile("12 days")).check()
    press(page, "Use this answer")
    expect(page.locator(".lead")).to_contain_text("12 days")
    page.get_by_text("What was decided about the files").click()
    page.locator("#decisions li", has_text="come first").get_by_text("Change").click()
    expect(page.get_by_label(re.compile("12 months"))).not_to_be_checked()
    page.get_by_text("Leave it as it is").click()
    press(page, "Make the bulletin")
    bulletin(page)
    page.get_by_role("link", name="Data", exact=True).click()
    drop(page, "unclear.csv", AMBIGUOUS.replace(",3\n", ",9\n"))
    bulletin(page)


def test_a_broken_file_gets_a_sentence_and_loses_nothing(app, tab):
    page = tab(app.address)
    drop(page, "mended.csv", cases())
    page.get_by_text("Settings", exact=True).click()
    page.get_by_label("Title", exact=True).fill("Dengue")
    page.get_by_label("Periods ahead").fill("six")
    press(page, "Save the settings")
    expect(page.get_by_role("alert")).to_contain_text("“Periods ahead” cannot be 'six'")
    expect(page.get_by_label("Title", exact=True)).to_have_value("Dengue")
    page.get_by_label("Periods ahead").fill("6")
    drop(page, "letter.csv", "Dear colleague\nThe figures follow tomorrow\n")
    expect(page.get_by_role("alert")).to_contain_text("letter.csv")
    assert not re.search("--|Traceback|`", page.get_by_role("alert").inner_text())
    with page.expect_navigation():
        page.locator("li", has_text="letter.csv").get_by_role("button").click()
    expect(page.locator(".lead")).to_contain_text("120 weeks")
    expect(page.locator("#title")).to_have_value("Dengue")
    assert not list(app.home.glob("mended/uploads/*/letter.csv"))


def test_a_comparison_can_be_cancelled_and_run_again(app, tab):
    page = tab(app.address)
    drop(page, "compared.csv", cases())
    start_slow_comparison(page)
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("cancelled")
    assert not (app.home / "compared" / "comparison" / "report.html").exists()
    for slow in ("arima", "holt-winters"):
        page.get_by_label(slow, exact=True).uncheck()
    press(page, "Compare")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("seasonal")


def test_a_run_that_ends_does_not_cut_off_what_is_being_sent(app, tab):
    page = tab(app.address)
    drop(page, "overtaken.csv", cases())
    start_slow_comparison(page)

    def once_the_run_has_ended(route):
        page.request.post(page.url.replace("/run", "/cancel"), headers={"origin": app.origin})
        while "next" not in page.request.get(page.url.replace("/run", "/progress")).json():
            page.wait_for_timeout(100)
        page.wait_for_timeout(600)  # The page has time to learn it too.
        route.continue_()

    page.route("**/language", once_the_run_has_ended)
    page.locator("[name=language]").select_option("fr")
    page.wait_for_url(re.compile("/comparison$"))
    assert page.locator("html").get_attribute("lang") == "fr"


def test_two_tabs_keep_each_others_changes(app, tab):
    one = tab(app.address)
    drop(one, "shared.csv", cases())
    two = tab(one.url)
    for page, label, text in ((one, "Title", "From one"), (two, "Periods ahead", "2")):
        page.get_by_text("Settings", exact=True).click()
        page.get_by_label(label, exact=True).fill(text)
        press(page, "Save the settings")
    for page in (one, two):
        press(page, "Make the bulletin")
    for page in (one, two):
        expect(bulletin(page)).to_contain_text("From one")
    assert pl.read_csv(next(app.home.glob("shared/bulletins/*/forecast.csv")))["horizon"].max() == 2
    one.get_by_role("link", name="Data", exact=True).click()
    one.get_by_text("Delete this project").click()
    press(one, "Delete for good")
    two.reload()
    expect(two.get_by_role("alert")).to_contain_text("not there any more")
    assert not (app.home / "shared").exists()


def test_a_project_survives_a_restart_midway_and_a_move(start_app, tab, tmp_path):
    first = start_app(tmp_path / "projects")
    page = tab(first.address)
    drop(page, "kept.csv", cases())
    start_slow_comparison(page)
    first.crash()
    expect(page.get_by_role("alert")).to_contain_text("not running any more")
    second = start_app((tmp_path / "projects").rename(tmp_path / "moved"))
    page = tab(second.address)
    page.get_by_role("link", name="kept").click()
    expect(page.get_by_role("alert")).to_contain_text("cut short")
    press(page, "Make the bulletin")
    expect(bulletin(page).locator("h1").first).to_be_visible()
    second.stop()


def test_the_example_in_the_browsers_language_and_then_another(app, tab):
    page = tab(app.address, locale="es-MX")
    expect(page.locator("html")).to_have_attribute("lang", "es")
    with page.expect_navigation():
        page.locator("[action='/example'] button").click()
    with page.expect_navigation():
        page.locator("[name=language]").select_option("fr")
    with page.expect_navigation():
        page.locator(".button.large").click()
    bulletin(page)
    expect(page.frame_locator("iframe").locator("html")).to_have_attribute("lang", "fr")
