"""Whole commands, each in a fresh process."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.speed.series import as_frame, weekly_counts
from benchmarks.tasks import SHARED

_JHU = SHARED / "studies" / "jhu_csse" / "time_series_covid19_confirmed_global.csv"
_COUNTIES = (
    SHARED / "studies" / "jhu_csse_us_counties_2020" / "time_series_covid19_confirmed_US.csv"
)


def timed(folder: Path, *arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and the largest process's peak memory in GB. Nothing is cached."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "epivane", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: epivane {' '.join(map(str, arguments))}")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )


def small(folder: Path) -> Iterator[str]:
    jhu = ["forecast", _JHU, "-c", "New Zealand,Japan", "-l", "2022-04-29", "-p", 14]
    for label, arguments in (
        ("--help", ["--help"]),
        ("demo", ["demo"]),
        ("JHU, two countries", jhu),
    ):
        yield f"{label}: {median(timed(folder, *arguments)[0] for _ in range(5)):.2f} s"


def large(folder: Path) -> Iterator[str]:
    yield "US counties: {:.1f} s, {:.1f} GB".format(*timed(folder, "forecast", _COUNTIES))
    for count in (10_000, 100_000):
        as_frame(weekly_counts(count)).write_parquet(folder / "many.parquet")
        seconds, memory = timed(folder, "forecast", "many.parquet", "--format", "parquet")
        yield f"{count:,} weekly series: {seconds:.1f} s, {memory:.1f} GB"


def parallel(folder: Path) -> Iterator[str]:
    as_frame(weekly_counts(50)).write_csv(folder / "fifty.csv")
    six = "New Zealand,Australia,China,Germany,Japan,US"
    commands = {
        "compare, six countries": ["compare", _JHU, "-c", six],
        "compare, 50 weekly series": ["compare", "fifty.csv"],
        "tune, xgboost on 50 series": ["tune", "fifty.csv"],
    }
    for label, arguments in commands.items():
        one, two = (timed(folder, *arguments, "--jobs", jobs)[0] for jobs in (1, 2))
        yield f"{label}: {one:.1f} s with one worker, {two:.1f} s with two, {one / two:.2f}×"
