"""Make the manual's pictures, by following it in the app: `python scripts/make_screenshot.py`.

Needs the `dev` extra, and Chromium on the PATH.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parents[1] / "docs"
_WIDTH = 1088
_DRAWN = "() => !document.querySelector('#overview .chart:not(:has(svg))')"
_FIRST_PAGE = """
main, nav, footer, .tools { display: none !important }
body { padding: 1.5rem 2rem 0 4rem !important }
"""
# The parts that docs/reading-a-bulletin.md explains, in its order.
_NUMBERED = ["h1", "header > dl", "#overview .chart"]
_NUMBER = """(part, number) => {
  const mark = document.body.appendChild(document.createElement("b"));
  const { top, left } = part.getBoundingClientRect();
  mark.textContent = number;
  mark.style = `position: absolute; top: ${top + 4}px; left: ${left - 42}px; width: 30px;
    border-radius: 50%; background: #1b2431; color: white; font: bold 17px/30px sans-serif;
    text-align: center`;
}"""


def save(page, name, height):
    page.mouse.move(0, 0)
    area = {"x": 0, "y": 0, "width": _WIDTH, "height": height}
    page.screenshot(path=DOCS / "pictures" / name, clip=area, full_page=True)


def make_the_bulletin(page):
    page.click("text=Make the bulletin")
    page.wait_for_url(re.compile("/bulletins/"))
    page.frames[1].wait_for_selector("#overview .chart svg")
    page.frames[1].wait_for_function(_DRAWN)


def the_example(page, address):
    page.goto(address)
    save(page, "app-start.png", 500)
    page.click("text=Try the example")
    make_the_bulletin(page)
    save(page, "app-bulletin.png", 975)
    page.goto(page.frames[1].url)
    page.add_style_tag(content=_FIRST_PAGE)
    page.wait_for_function(_DRAWN)
    parts = [part for selector in _NUMBERED for part in page.locator(selector).all()]
    for number, part in enumerate(parts, 1):
        part.evaluate(_NUMBER, number)
    save(page, "bulletin.png", 870)


def the_walk_through(page, address):
    page.goto(address)
    page.set_input_files("input[type=file]", DOCS / "dengue-register.xlsx")
    page.check("input[value='District of residence']")
    page.click("text=Use this answer")
    page.check("input[value='not:NC']")
    save(page, "register-question.png", 450)
    page.click("text=Use this answer")
    page.click("summary >> text=Settings")
    page.select_option("#period", "week")
    page.click("text=Save the settings")
    page.wait_for_selector("text=182 weeks")
    page.wait_for_selector(".chart svg")
    save(page, "register-understood.png", 530)
    make_the_bulletin(page)
    save(page, "register-bulletin.png", 965)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        words = ["-m", "epivane", "app", "--no-browser", "--projects", folder]
        app = subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True)
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            size = {"width": _WIDTH, "height": 1000}
            page = browser.new_page(viewport=size, device_scale_factor=1.5)
            address = app.stdout.readline().strip()
            the_example(page, address)
            the_walk_through(page, address)
        finally:
            app.terminate()
