"""Real weekly series to time on."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import polars as pl

from benchmarks.tasks import SHARED

WEEKS = 260
_SOURCES = ("japan_sentinel", "germany_survstat", "japan_notifiable")
ELSEWHERE = ("opendengue_national_weekly", "us_nndss_weekly", "germany_gastro")


def weekly_counts(count: int, sources: Sequence[str] = _SOURCES) -> np.ndarray:
    """Five complete years of each. Past the corpus's own, series are Poisson redraws of those."""
    rows = []
    for source in sources:
        table = pl.read_parquet(SHARED / "corpus" / f"{source}.parquet").sort("date")
        recent = table.group_by("disease", "location").agg(pl.col("value").tail(WEEKS))
        rows += recent.sort("disease", "location")["value"].to_list()
    real = np.array([row for row in rows if len(row) == WEEKS and None not in row])
    rng = np.random.default_rng(0)
    real = rng.permutation(real[real.mean(1) > 1])
    redrawn = rng.poisson(real[rng.integers(len(real), size=max(count - len(real), 0))])
    return np.vstack([real[:count], redrawn])


def as_frame(counts: np.ndarray) -> pl.DataFrame:
    places, weeks = np.indices(counts.shape, np.int32).reshape(2, -1)
    names = pl.Series([f"District {index:06}" for index in range(len(counts))])
    dates = np.datetime64(dt.date(2018, 9, 9)) + 7 * weeks
    return pl.DataFrame({"location": names.gather(places), "date": dates, "value": counts.ravel()})


def national_table(diseases: int, districts: int = 1000) -> pl.DataFrame:
    """Five years of weeks, for districts in 50 provinces in 5 regions."""
    table = as_frame(weekly_counts(diseases * districts))
    disease, district = np.divmod(np.arange(len(table)) // WEEKS, districts)
    return table.select(
        region=pl.format("Region {}", pl.Series(district % 5)),
        province=pl.format("Province {}", pl.Series(district % 50)),
        district=pl.format("District {}", pl.Series(district)),
        disease=pl.format("Disease {}", pl.Series(disease)),
        date="date",
        cases="value",
    )


def line_list(rows: int, districts: int = 30) -> pl.DataFrame:
    """Made-up cases in proportion to real weekly counts, reported a week late on average."""
    rng, counts = np.random.default_rng(0), weekly_counts(districts)
    cells = rng.choice(counts.size, rows, p=(counts / counts.sum()).ravel())
    district, week = np.divmod(cells, WEEKS)
    onset = np.datetime64("2018-09-10") + 7 * week + rng.integers(7, size=rows)
    cases = {
        "id": np.arange(rows),
        "district": pl.Series([f"District {number}" for number in range(districts)])[district],
        "onset_date": onset,
        "report_date": onset + rng.geometric(1 / 7, rows),
        "age": rng.integers(90, size=rows),
        "sex": pl.Series(["F", "M"])[rng.integers(2, size=rows)],
    }
    return pl.DataFrame(cases).filter(pl.col("report_date") <= pl.col("onset_date").max())
