"""The size of the bulletin for 3,340 US counties, and how soon Chromium has it ready.

python -m benchmarks.bulletin
"""

import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

import epivane
from benchmarks.figures import report
from benchmarks.tasks import SHARED

_COUNTIES = "studies/jhu_csse_us_counties_2020/time_series_covid19_confirmed_US.csv"


def opened(browser: Browser, page_file: Path) -> tuple[float, float]:
    """Seconds on the clock and of CPU, until the tables work and the first charts are drawn."""
    page = browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    started = time.perf_counter()
    page.goto(page_file.as_uri())
    for chart in ("#overview svg", "#fan svg"):
        page.wait_for_selector(chart)
    seconds = time.perf_counter() - started
    metrics = {
        each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]
    }
    page.close()
    return seconds, metrics["ProcessTime"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        epivane.forecast(SHARED / _COUNTIES).write(folder)
        file = Path(folder, "report.html")
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            clock, cpu = map(median, zip(*(opened(chromium, file) for _ in range(3)), strict=True))
        size = file.stat().st_size / 1e6
    row = {"Bulletin": "3,340 US counties", "Size": size, "Ready in": clock, "CPU": cpu}
    formats = {"Size": "{:.1f} MB", "Ready in": "{:.1f} s", "CPU": "{:.1f} s"}
    report("bulletin-page", [row], formats, command="python -m benchmarks.bulletin")
