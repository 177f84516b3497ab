"""Small panels for tests."""

import datetime as dt

import numpy as np
import polars as pl

from epivane.core.panel import Location, Panel, Target
from epivane.core.periods import Calendar, Period


def make_panel(values, period="week", start=None, targets=("cases",), **extras):
    """A panel of the rows of `values`, at places called A, B, C…"""
    values = np.atleast_2d(np.asarray(values, dtype=float))
    start = start or (dt.date(2018, 1, 1) if period == "month" else dt.date(2018, 1, 6))
    count = len(values) // len(targets)
    names = [chr(65 + index) if index < 26 else f"P{index}" for index in range(count)]
    return Panel(
        Calendar(Period(period), start),
        tuple(Location(name, name) for name in names),
        tuple(Target(name) for name in targets),
        values,
        **extras,
    )


def seasonal_counts(series=3, periods=156, cycle=52.18, level=60, seed=0):
    """Poisson counts around a yearly wave."""
    rng = np.random.default_rng(seed)
    phase = 2 * np.pi * np.arange(periods) / cycle + rng.uniform(0, 1, (series, 1))
    return rng.poisson(level * np.exp(np.sin(phase))).astype(float)


def delayed(truth, shares, period="week"):
    """A row for each version of each period, whose cases come in by chance in these shares."""
    known = np.random.default_rng(0).multinomial(truth.astype(int), shares).cumsum(-1)
    panel = make_panel(truth, period)
    frames = [
        panel.with_values(known[..., age].astype(float))
        .to_frame()
        .with_columns(
            as_of=np.tile(panel.calendar.dates(np.arange(truth.shape[1]) + age), len(truth))
        )
        for age in range(known.shape[-1])
    ]
    return pl.concat(frames)


def until(frame, day):
    return frame.filter(pl.col("as_of") <= day)
