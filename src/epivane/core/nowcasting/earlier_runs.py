"""Versions for an office that only ever has this week's export: each run keeps its last periods.

A run's version is dated by where its data ends, not by the clock, so that a run can be repeated.
"""

import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats
from epivane.core.nowcasting.triangle import EXTENTS
from epivane.core.panel import Panel
from epivane.core.places.totals import without_totals
from epivane.core.revisions import Revisions

SCHEMA = pl.Schema(
    {
        "location": pl.String,
        "target": pl.String,
        "date": pl.Date,
        "as_of": pl.Date,
        "value": pl.Float64,
        "period": pl.String,
    }
)
_MOST_OF_IT, _FEWEST_LATE = 0.85, 10


def versions_table(panel: Panel) -> pl.DataFrame:
    """What the next run needs: a row whenever a recent value first appeared or changed."""
    panel, period = without_totals(panel), panel.calendar.period
    extent = EXTENTS[period]
    revisions = panel.revisions
    if revisions is None or revisions.inferred:
        revisions = Revisions.none(_version_of(panel), panel.n_periods - 1)
    age = (revisions.versions[-1] - revisions.versions).astype(int) / period.days
    oldest = int(np.argmax(age <= extent.versions))
    first = max(int(revisions.reaches[oldest]) + 1 - extent.width, 0)
    day = revisions.versions[oldest]
    start = revisions.undo(panel.values, day.item())[:, first:]
    rows, periods = np.nonzero(~np.isnan(start))
    later = (revisions.replaced_on > day) & (revisions.period >= first)
    values = np.append(start[rows, periods], revisions.following(panel.values)[later])
    columns = {
        **panel.key_columns(np.append(rows, revisions.series[later])),
        "date": panel.calendar.dates(np.append(periods + first, revisions.period[later])),
        "as_of": np.append(np.full(len(rows), day), revisions.replaced_on[later]),
        "value": pl.Series(values, nan_to_null=True),
    }
    return pl.DataFrame(columns).with_columns(period=pl.lit(period.value)).cast(SCHEMA)


def with_earlier_runs(panel: Panel, table: pl.DataFrame) -> Panel:
    """With an earlier run's `versions_table` as its revisions, unless it has its own.

    A list's own give way for good, once cases turn up after their report, or are struck off.
    Rows of other series or another calendar, and versions as late as this one, are passed over.
    """
    if panel.revisions is not None and not panel.revisions.inferred:
        return panel
    today = _version_of(panel)
    keys = pl.DataFrame(panel.key_columns(np.arange(panel.n_series))).with_row_index("series")
    dates = pl.DataFrame({"date": panel.dates}).with_row_index("column")
    rows = table.filter(pl.col("as_of") < today.item(), period=panel.calendar.period.value)
    rows = rows.join(keys, ["location", "target"]).join(dates, "date").sort("as_of")
    if rows.is_empty():
        return panel
    first = int(rows["column"].to_numpy().min())
    state = np.full((panel.n_series, panel.n_periods - first), np.nan)
    revisions = None
    for (day,), version in rows.group_by("as_of", maintain_order=True):
        latest = state.copy()
        cells = version["series"].to_numpy(), version["column"].to_numpy() - first
        latest[cells] = version["value"].to_numpy()
        revisions = _extended(revisions, state, latest, first, np.datetime64(day))
        state = latest
    if panel.revisions is not None and rows["as_of"].n_unique() == 1:
        # A list is dated by its last report, which may be of the day before its export.
        inferred = panel.revisions.undo(panel.values, rows["as_of"][0] + dt.timedelta(1))[:, first:]
        if not _differs_at_the_end(state, inferred, panel.calendar.period.stride):
            return panel
    revisions = _extended(revisions, state, panel.values[:, first:], first, today)
    return replace(panel, revisions=revisions)


def _differs_at_the_end(seen: Floats, inferred: Floats, stride: int) -> bool:
    """Whether a run saw clearly more or less than was reported, beyond what a new filter does."""
    is_known = seen + inferred >= 0
    sums = np.array([each.sum(0, where=is_known) for each in (seen, inferred)])
    sums = sums[:, is_known.any(0)]
    had, due = sums[:, -2 * stride :].sum(1)
    older = (sums[:, : -4 * stride].sum(1) + 1).tolist()
    due *= older[0] / older[1]
    return bool(min(had, due) < _MOST_OF_IT * max(had, due) and abs(due - had) >= _FEWEST_LATE)


def _version_of(panel: Panel) -> np.datetime64:
    if panel.revisions is not None:
        return np.datetime64(panel.revisions.versions[-1])
    due = np.datetime64(panel.calendar.date(panel.n_periods))
    if panel.runs_to is None:
        return due
    last_day = panel.calendar.bounds(panel.n_periods - 1)[1]
    return due + np.timedelta64(panel.runs_to - last_day, "D")


def _extended(
    revisions: Revisions | None, before: Floats, after: Floats, first: int, day: np.datetime64
) -> Revisions:
    reach = first + int(np.flatnonzero(~np.isnan(after).all(0)).max(initial=-1))
    if revisions is None:
        return Revisions.none(day, reach)
    differs: Bools = (before != after) & ~(np.isnan(before) & np.isnan(after))
    series, periods = np.nonzero(differs)
    return revisions.with_version(series, periods + first, before[differs], day, reach)
