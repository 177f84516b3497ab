"""Real weekly series to time on."""

import datetime as dt

import numpy as np
import polars as pl

from benchmarks.tasks import SHARED

WEEKS = 260
_SOURCES = ("japan_sentinel", "germany_survstat", "japan_notifiable")


def weekly_counts(count: int) -> np.ndarray:
    """Five complete years of each. Past the corpus's own, series are Poisson redraws of those."""
    rows = []
    for source in _SOURCES:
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
