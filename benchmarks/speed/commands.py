"""Whole commands, from the start of Python to the last file."""

from collections.abc import Iterator

import polars as pl

from benchmarks.speed.bench import Bench, Row, command, library
from benchmarks.speed.series import as_frame, line_list, national_table, weekly_counts
from benchmarks.tasks import SHARED

_JHU = SHARED / "studies/jhu_csse/time_series_covid19_confirmed_global.csv"
_COUNTIES = SHARED / "studies/jhu_csse_us_counties_2020/time_series_covid19_confirmed_US.csv"


def beside_the_release(bench: Bench) -> Iterator[Row]:
    two = command("forecast", _JHU, "-c", "New Zealand,Japan", "-l", "2022-04-29", "-p", 14)
    yield bench.beside_earlier("`epivane --help`", command("--help"), runs=5)
    yield bench.beside_earlier("`epivane demo`", command("demo"), runs=7)
    yield bench.beside_earlier("Two countries from Johns Hopkins' file", two, runs=3)
    yield bench.beside_earlier("3,340 US counties, daily", command("forecast", _COUNTIES), runs=3)


def many_series(bench: Bench) -> Iterator[Row]:
    for count in (10_000, 100_000):
        as_frame(weekly_counts(count)).write_parquet(bench.folder / "many.parquet")
        words = command("forecast", "many.parquet", "--format", "parquet")
        yield bench.beside_earlier(f"{count:,} weekly series", words, runs=3)


def national(bench: Bench) -> Iterator[Row]:
    """A country's whole surveillance, and a tenth of it."""

    def table(diseases: int) -> list[object]:
        national_table(diseases).write_parquet(bench.folder / "table.parquet")
        return command("forecast", "table.parquet", "--format", "parquet")

    def cases(rows: int) -> list[object]:
        line_list(rows).write_csv(bench.folder / "list.csv")
        return command("forecast", "list.csv", "--period", "week")

    for work, prepared, size in (
        ("40 diseases in 1,000 districts, at three levels", table, 40),
        ("A list of 5 million cases with report dates", cases, 5_000_000),
    ):
        tenth, whole = (bench.timed(prepared(each)) for each in (size // 10, size))
        yield {
            "Work": work,
            "Time": whole.seconds,
            "Memory": whole.memory,
            "Time at a tenth": tenth.seconds,
            "Memory at a tenth": tenth.memory,
        }


def comparing(bench: Bench) -> Iterator[Row]:
    six = "New Zealand,Australia,China,Germany,Japan,US"
    yield _by_workers(bench, "`compare`: six countries, daily", "compare", _JHU, "-c", six)
    yield _by_workers(bench, "`compare`: 50 weekly series", "compare", _fifty(bench))


def tuning(bench: Bench) -> Iterator[Row]:
    yield _by_workers(bench, "`tune`: `xgboost` on 50 weekly series", "tune", _fifty(bench))


def features(bench: Bench) -> Iterator[Row]:
    """Other shapes of data, and the other things that can be asked for."""
    line_list(100_000, 100).write_csv(bench.folder / "list.csv")
    as_frame(weekly_counts(1000)).write_csv(bench.folder / "weekly.csv")
    monthly = pl.read_parquet(SHARED / "corpus/china_province_monthly.parquet")
    monthly.drop("freq", "unit").write_csv(bench.folder / "monthly.csv")
    versions = pl.read_parquet(SHARED / "benchmark/tasks/hub_flu_2025.vintages.parquet")
    versions.rename({"origin": "as_of"}).write_csv(bench.folder / "versions.csv")
    hub = SHARED / "hub"
    for work, words in {
        "51 diseases in China's provinces, monthly": command("forecast", "monthly.csv"),
        "53 places with every week's version": command("forecast", "versions.csv"),
        "A list of 100,000 cases in 100 districts, by day": command("forecast", "list.csv"),
        "The same by week, with each district's own bulletin": command(
            "forecast", "list.csv", "--period", "week", "--bulletin-for", "all"
        ),
        "1,000 weekly series, with the Word file": command(
            "forecast", "weekly.csv", "--format", "docx"
        ),
        "`score`: three models' six rounds": command(
            "score", hub / "model-output", hub / "target-hospital-admissions.csv"
        ),
        "`epivane.nowcast`: the list, by day": library("nowcast('list.csv').quantiles()"),
        "`epivane.detect`: a year of 1,000 weekly series": library("detect('weekly.csv')"),
        "`epivane.detect`: a year of the list, by day": library("detect('list.csv')"),
        "`epivane.outlook`: 1,000 weekly series": library(
            "outlook(epivane.forecast('weekly.csv')).alerts"
        ),
    }.items():
        cost = bench.timed(words)
        yield {"Work": work, "Time": cost.seconds, "Memory": cost.memory}


def _fifty(bench: Bench) -> str:
    as_frame(weekly_counts(50)).write_csv(bench.folder / "fifty.csv")
    return "fifty.csv"


def _by_workers(bench: Bench, work: str, *arguments: object) -> Row:
    one, two = (bench.timed(command(*arguments, "--jobs", jobs)).seconds for jobs in (1, 2))
    return {"Work": work, "One worker": one, "Two workers": two, "Speed-up": one / two}
