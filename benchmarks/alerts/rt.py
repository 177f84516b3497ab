"""Rt beside EpiEstim's, and beside a simulated truth that is reported late."""

import datetime as dt

import numpy as np
import polars as pl

import epivane
from benchmarks.alerts.harness import COMMAND, from_r, panel_of
from benchmarks.figures import report
from epivane.core.arrays import Ints
from epivane.core.periods import Period
from epivane.surveillance.diseases.catalogue import Interval
from epivane.surveillance.reproduction import daily_weights

_INTERVAL = Interval(4.7, 2.9)
_DAYS, _STEADY, _PLACES, _RUNS = 120, 100, 12, 4
_MEAN_DELAY = 5
_RT = ("rt", "rt_lower_95", "rt_upper_95")


def rt() -> None:
    """Renewal epidemics whose Rt is 1 for 100 days, and then something else for 20."""
    rng, rows = np.random.default_rng(0), []
    truths = np.repeat([0.8, 1.0, 1.2, 1.4], _RUNS)
    cases = [_epidemics(truth, rng) for truth in truths]
    _beside_epiestim(np.concatenate(cases))
    for truth, counts in zip(truths, cases, strict=True):
        listed = _line_list(counts, rng)
        for name, data in (
            ("From the nowcast", listed),
            ("As reported", listed.drop("report_date")),
        ):
            rows.append(_estimates(data).with_columns(counts=pl.lit(name), truth=truth))
    held = pl.col("truth").is_between(pl.col("rt_lower_95"), pl.col("rt_upper_95"))
    grouped = pl.concat(rows).group_by("counts", "truth", maintain_order=True)
    medians = grouped.agg(cell=pl.concat_list(pl.median("rt"), held.mean()))
    table = medians.pivot("counts", index="truth", values="cell").rename({"truth": "True Rt"})
    formats = dict.fromkeys(table.columns[1:], "{:.2f}, held {:.0%}")
    report("rt-delayed", table.to_dicts(), formats, command=f"{COMMAND} rt")


def _beside_epiestim(counts: Ints) -> None:
    script = f"""library(EpiEstim)
    columns <- c(3, 5, 11)
    config <- make_config(list(mean_si = {_INTERVAL.mean}, std_si = {_INTERVAL.sd},
                               t_start = {_DAYS - 6}, t_end = {_DAYS}))
    found <- do.call(rbind, lapply(given, function(y)
      suppressWarnings(estimate_R(y, method = "parametric_si", config = config))$R[, columns]))"""
    theirs = from_r(script, pl.DataFrame(counts.T)).to_numpy()
    ours = _estimates(panel_of(counts, Period.DAY)).sort(pl.col("location").cast(int)).select(_RT)
    gaps = np.abs(ours.to_numpy() / theirs - 1).T
    rows = [
        {"Column": f"`{name}`", "Median gap": np.nanmedian(gap), "Largest gap": np.nanmax(gap)}
        for name, gap in zip(_RT, gaps, strict=True)
    ]
    formats = {"Median gap": "{:.2%}", "Largest gap": "{:.0%}"}
    report("rt-epiestim", rows, formats, command=f"{COMMAND} rt")


def _estimates(data: object) -> pl.DataFrame:
    result = epivane.forecast(data, model="flat", jobs=1)
    interval = (_INTERVAL.mean, _INTERVAL.sd)
    return epivane.outlook(result, generation_interval=interval).alerts.select("location", *_RT)


def _epidemics(truth: float, rng: np.random.Generator) -> Ints:
    weights = daily_weights(_INTERVAL)[:0:-1]
    counts = rng.poisson(50, (_PLACES, len(weights) + _DAYS))
    for day in range(_DAYS):
        pressure = counts[:, day : day + len(weights)] @ weights
        counts[:, day + len(weights)] = rng.poisson(pressure * (truth if day >= _STEADY else 1))
    return counts[:, len(weights) :]


def _line_list(counts: Ints, rng: np.random.Generator) -> pl.DataFrame:
    places, onsets = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), _DAYS)
    reports = onsets + rng.negative_binomial(2, 2 / (2 + _MEAN_DELAY), len(onsets))
    start = np.datetime64(dt.date(2024, 1, 1))
    dates = {
        "onset_date": start + onsets.astype("m8[D]"),
        "report_date": start + reports.astype("m8[D]"),
    }
    table = pl.DataFrame({"district": np.char.add("District ", places.astype(str)), **dates})
    return table.filter(reports < _DAYS)
