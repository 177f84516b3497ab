"""Frames with location, date and value, and JHU's global files."""

import datetime as dt
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from epivane.core.errors import InputError, unknown
from epivane.core.panel import Location, Panel, Target
from epivane.core.periods import Calendar, Period
from epivane.reading.options import Options, Source, listed
from epivane.reading.versions import revisions_of


def read_source(source: Source, options: Options) -> Panel:
    if isinstance(source, list | tuple):
        source = source[0]
    if isinstance(source, str | Path):
        if not Path(source).is_file():
            raise InputError(f"There is no file {source}.")
        source = pl.read_csv(source, try_parse_dates=True)
        source = _jhu(source) if "Country/Region" in source.columns else source
    panel = source if isinstance(source, Panel) else _long(source)
    if options.locations:
        ids = [place.id.casefold() for place in panel.locations]
        names = [n.strip() for text in listed(options.locations) for n in text.split(",")]
        for name in names:
            if name.casefold() not in ids:
                raise InputError(unknown("location", name, [p.id for p in panel.locations]))
        panel = panel.take([ids.index(name.casefold()) for name in names])
    if options.last:
        panel = panel.until(panel.calendar.index(dt.date.fromisoformat(str(options.last))))
    if options.first:
        panel = panel.since(panel.calendar.index(dt.date.fromisoformat(str(options.first))))
    return panel


def _jhu(frame: pl.DataFrame) -> pl.DataFrame:
    own = pl.col("Province/State").is_null()
    frame = frame.filter(own | ~own.any().over("Country/Region"))
    long = frame.unpivot(frame.columns[4:], index="Country/Region", variable_name="date")
    totals = long.group_by(location="Country/Region", date="date").agg(pl.sum("value"))
    totals = totals.with_columns(pl.col("date").str.to_date("%m/%d/%y")).sort("location", "date")
    return totals.with_columns(pl.col("value").diff().over("location"))


def _long(frame: pl.DataFrame) -> Panel:
    days = frame["date"].unique().sort()
    step = np.diff(days.to_numpy()).astype(int).min()
    period = Period.DAY if step < 7 else Period.WEEK if step < 28 else Period.MONTH
    calendar = Calendar(period, days[0])
    names = frame["location"].unique().sort()
    rows = frame["location"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
    periods = calendar.indices(frame["date"].to_numpy())
    shape = (len(names), int(periods.max()) + 1)
    grids = {}
    for name in frame.drop("location", "date", "as_of", strict=False).columns:
        grids[name] = np.full(shape, np.nan)
        grids[name][rows, periods] = frame[name].to_numpy()
    places = tuple(Location(name, name) for name in names)
    panel = Panel(calendar, places, (Target("cases"),), grids.pop("value"), grids)
    if "as_of" not in frame.columns:
        return panel
    values = frame["value"].cast(pl.Float64).to_numpy()
    latest, revisions = revisions_of(rows, periods, frame["as_of"].to_numpy(), values, shape)
    return replace(panel, values=latest, revisions=revisions)
