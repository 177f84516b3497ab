"""The app in a browser, from the choice of a file to the bulletin on screen."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE

from benchmarks.speed.bench import Bench, Row, command
from benchmarks.speed.series import line_list

_ROWS, _RUNS = 100_000, 3
_SECONDS_TO_FIND_A_FILE = 4


def line_list_to_bulletin(bench: Bench) -> Iterator[Row]:
    """Medians, each run with a server of its own."""
    line_list(_ROWS).write_csv(path := bench.folder / "list.csv")
    runs = [_timed(path, bench.folder / f"projects-{run}") for run in range(_RUNS)]
    understood, shown = map(median, zip(*runs, strict=True))
    yield {"Work": f"A list of {_ROWS:,} cases is understood", "Time": understood}
    yield {"Work": "Its bulletin is on screen", "Time": shown}


def _timed(path: Path, projects: Path) -> tuple[float, float]:
    from playwright.sync_api import sync_playwright

    words = command("app", "--no-browser", "--projects", projects)
    server = subprocess.Popen([sys.executable, *words], stdout=PIPE, stderr=DEVNULL, text=True)
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.stdout.readline().strip())
            time.sleep(_SECONDS_TO_FIND_A_FILE)
            started = time.perf_counter()
            page.set_input_files(".drop input", path)
            page.wait_for_selector(".cells")
            understood = time.perf_counter() - started
            while page.locator(".question").count():
                page.locator(".choice").first.click()
                with page.expect_navigation():
                    page.locator(".question button").click()
            page.wait_for_selector(".chart svg")
            started = time.perf_counter()
            page.click(".button.large")
            page.wait_for_url(re.compile("/bulletins/"), wait_until="commit")
            page.frame_locator("iframe").locator("h1").first.wait_for()
            return understood, time.perf_counter() - started
    finally:
        server.terminate()
