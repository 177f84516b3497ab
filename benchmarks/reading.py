"""Time `epivane.read` beside a plain read and pivot in Polars and in pandas.

Each reading runs in a fresh process, after its imports, and the best of the repeats is shown.
The peers are told the columns and their types, and check nothing.
"""

import datetime as dt
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import cyclopts

from benchmarks.figures import report

WEEKS = 1000
SIZES = (10**5, 10**6, 10**7)


def write_long_table(path: Path, rows: int) -> None:
    import numpy as np
    import polars as pl

    row = pl.int_range(pl.len())
    cases = pl.DataFrame({"cases": np.random.default_rng(0).poisson(30, rows)})
    cases.select(
        pl.format("District {}", row // WEEKS).alias("district"),
        (pl.lit(dt.date(2005, 1, 1)) + pl.duration(weeks=row % WEEKS)).alias("date"),
        "cases",
    ).write_csv(path)


def write_pivot(path: Path, columns: int) -> None:
    """As DHIS2 exports one: a row a month, and a column a facility."""
    import numpy as np
    import polars as pl

    counts = np.random.default_rng(0).poisson(30, (84, columns))
    table = pl.DataFrame(counts, [f"Malaria cases Clinic {n}" for n in range(columns)])
    months = pl.Series("periodid", [f"{2018 + n // 12}{n % 12 + 1:02}" for n in range(84)])
    table.insert_column(0, months).write_csv(path)


def write_case_list(path: Path, rows: int) -> None:
    import numpy as np
    import polars as pl

    draw = np.random.default_rng(0).integers
    onsets = np.datetime64("2015-01-01") + draw(0, 3000, rows).astype("timedelta64[D]")
    columns = {
        "Date_Onset": onsets,
        "Date_Notification": onsets + draw(0, 9, rows).astype("timedelta64[D]"),
        "County_living": np.array([f"County {chr(65 + n)}" for n in range(22)])[draw(0, 22, rows)],
        "Age": draw(0, 90, rows),
        "Sex": np.array(["F", "M"])[draw(0, 2, rows)],
    }
    pl.DataFrame(columns).write_csv(path)


def with_epivane():
    from epivane.api.reading import read

    return lambda path, _: read(path)


def with_polars():
    import polars as pl

    def read(path, layout):
        if layout == "long":
            table = pl.read_csv(path, schema_overrides={"date": pl.Date})
            return table.pivot("date", index="district", values="cases").drop("district").to_numpy()
        if layout == "pivot":
            return pl.read_csv(path).drop("periodid").to_numpy().T
        if layout == "wide":
            table = pl.read_csv(path).drop("Province/State", "Lat", "Long")
            return table.group_by("Country/Region").sum().drop("Country/Region").to_numpy()
        table = pl.read_csv(path, columns=["Date_Onset", "County_living"])
        counts = table.group_by(pl.col("Date_Onset").str.to_date(), "County_living").len()
        return counts.pivot("County_living", index="Date_Onset").drop("Date_Onset").to_numpy()

    return read


def with_pandas():
    import pandas as pd

    def read(path, layout):
        if layout == "long":
            table = pd.read_csv(path, parse_dates=["date"])
            return table.pivot(index="district", columns="date", values="cases").to_numpy()
        if layout == "pivot":
            return pd.read_csv(path, index_col="periodid").to_numpy().T
        if layout == "wide":
            table = pd.read_csv(path).drop(columns=["Province/State", "Lat", "Long"])
            return table.groupby("Country/Region").sum().to_numpy()
        columns = ["Date_Onset", "County_living"]
        table = pd.read_csv(path, usecols=columns, parse_dates=columns[:1])
        return table.groupby(columns).size().unstack().to_numpy()

    return read


READERS = {"epivane": with_epivane, "Polars": with_polars, "pandas": with_pandas}


def measure(prepare, path: Path, layout: str) -> tuple[float, float]:
    """Seconds on the clock, and the process's peak memory in GB."""
    read, started = prepare(), time.perf_counter()
    read(path, layout)
    return time.perf_counter() - started, peak_memory()


def peak_memory() -> float:
    if sys.platform == "win32":
        return float("nan")
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def in_fresh_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def timed(label: str, path: Path, layout: str, repeats: int) -> dict:
    row = {"File": label}
    for name, prepare in READERS.items():
        runs = [in_fresh_process(measure, prepare, path, layout) for _ in range(repeats)]
        row[name], row[f"{name}, memory"] = min(runs)
    return row


def files(folder: Path, sizes: Sequence[int]) -> Iterator[tuple[str, Path, str]]:
    """Each one's label, path and layout. They are written elsewhere, to keep this process small."""
    shared = Path(os.environ.get("EPIVANE_SHARED", Path(__file__).parents[2] / "shared"))
    if (jhu := shared / "studies/jhu_csse/time_series_covid19_confirmed_global.csv").exists():
        yield "Johns Hopkins, 289 rows × 1,143 days", jhu, "wide"
    in_fresh_process(write_pivot, path := folder / "data.csv", 1000)
    yield "A pivot, 84 months × 1,000 clinics", path, "pivot"
    in_fresh_process(write_case_list, path, 10**5)
    yield "A list of 100,000 cases", path, "list"
    for rows in sizes:
        in_fresh_process(write_long_table, path, rows)
        yield f"Long, {rows:,} rows", path, "long"


def main(*, rows: tuple[int, ...] = SIZES, repeats: int = 2) -> None:
    """Time each reader on each file.

    Args:
        rows: The sizes of the long tables.
        repeats: The runs of each, of which the best is shown.
    """
    with tempfile.TemporaryDirectory() as folder:
        table = [timed(*file, repeats) for file in files(Path(folder), rows)]
    formats = {name: "{:.2f} GB" if "memory" in name else "{:.2f} s" for name in table[0]}
    report("reading", table, formats, command="python -m benchmarks.reading", save=rows == SIZES)


if __name__ == "__main__":
    cyclopts.run(main)
