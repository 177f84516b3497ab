"""The dates on which a list's cases were reported become versions of its counts."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.panel import SHOWN_CUT_OFF, Panel
from epivane.core.periods import Period
from epivane.core.revisions import Revisions
from epivane.reading.columns.records import Arrivals
from epivane.reading.panel.undated import with_earliest_dated, with_latest_dated
from epivane.reading.periods.cadence import date_of, first_days
from epivane.reading.periods.times import UNDATED

_MOST_VERSIONS = 400
_FEWEST_AT_FULL_PACE = 10


def with_reports(panel: Panel, late: Sequence[Arrivals], on_last_days: bool = False) -> Panel:
    """`late` has series in place of places.

    Each version is as far into its period as the latest, so that an export on a Wednesday is
    compared with earlier Wednesdays; or else on its period's last day. Reports before the earliest
    version are part of it.
    """
    if not late:
        return panel
    series, days, reported, counts = (np.concatenate(part) for part in zip(*late, strict=True))
    starts = first_days(panel.calendar, panel.n_periods).astype(np.int32)
    reported, unknown = with_latest_dated(days, with_earliest_dated(days, reported))
    is_dated = reported != UNDATED
    since = _first_report(days[is_dated], reported[is_dated], counts[is_dated])
    versions = _versions(panel, starts, reported[is_dated], on_last_days)
    versions = np.append(versions[:-1][~np.isin(versions[:-1], unknown)], versions[-1])
    version = _positions(versions, np.maximum(reported, days), "left").clip(max=len(versions) - 1)
    period = _positions(starts, days, "right") - 1
    if not is_dated.all():
        series, period, version, counts = _shared_out(series, period, version, counts, is_dated)
    # Each period is first shown as long after its start as the last one is.
    waited = 0 if on_last_days else int((versions[:-1] >= starts[-2]).sum())
    shown = first_days(panel.calendar, panel.n_periods + waited)[waited:-1]
    opens = np.searchsorted(versions, shown).clip(max=len(versions) - 1)
    is_late = (period >= 0) & (period < panel.n_periods)
    is_late &= version > opens[period.clip(0, panel.n_periods - 1)]
    cells = series[is_late].astype(np.int64) * panel.n_periods + period[is_late]
    keys, entry = np.unique(cells * len(versions) + version[is_late], return_inverse=True)
    cells, version = np.divmod(keys, len(versions))
    # What a cell held before a version is its last value, less all that came in from then on.
    to_come = np.append(np.bincount(entry, counts[is_late])[::-1].cumsum()[::-1], 0)
    to_come = to_come[:-1] - to_come[np.searchsorted(cells, cells, "right")]
    previous = panel.values.ravel()[cells] - (to_come if is_dated.all() else to_come.round())
    new = np.flatnonzero(opens > 0)
    begun = (np.arange(panel.n_series)[:, None] * panel.n_periods + new).ravel()
    cells = np.concatenate([begun, cells])
    version = np.concatenate([np.tile(opens[new], panel.n_series), version]).astype(np.int16)
    order = np.argsort(version, kind="stable")
    dates = versions.astype("datetime64[D]")
    revisions = Revisions(
        versions=dates,
        reaches=np.searchsorted(opens, np.arange(len(versions)), side="right") - 1,
        series=cells[order] // panel.n_periods,
        period=cells[order] % panel.n_periods,
        replaced_on=dates[version[order]],
        previous=np.concatenate([np.full(len(begun), np.nan), previous])[order],
        inferred=True,
    )
    return replace(panel, revisions=revisions, reported_since=since)


def _first_report(days: Ints, reported: Ints, counts: Floats) -> dt.date | None:
    """Its day, if the list was chosen by date of report: at full pace at once, with no backlog."""
    if not len(reported):
        return None
    first, half = int(reported.min()), SHOWN_CUT_OFF.days // 2
    early = reported < first + 2 * half
    days, reported, counts = days[early], reported[early], counts[early]
    second = counts * (reported >= first + half)
    if counts.sum() < _FEWEST_AT_FULL_PACE or days.min() > first - half:
        return None
    # Cases that were ill before the first day are as many as its pace times the usual delay.
    waiting = second @ (reported - days) / half
    is_steady = 1 / 4 < second.sum() / counts.sum() < 2 / 3
    return date_of(first) if is_steady and counts[days < first].sum() < 2 * waiting + 5 else None


def _shared_out(
    series: Ints, period: Ints, version: Ints, counts: Floats, is_dated: Bools
) -> tuple[Ints, Ints, Ints, Floats]:
    """Cases with no date of report came in as the others of their period did."""
    cases = pl.DataFrame({"series": series, "period": period, "version": version, "count": counts})
    dated, count = cases.filter(is_dated), pl.col("count")
    shares = dated.filter(count > 0).group_by("period", "version").agg(share=count.sum())
    shares = shares.with_columns(pl.col("share") / pl.sum("share").over("period"))
    others = cases.filter(~is_dated).group_by("series", "period").agg(count.sum())
    others = others.join(shares, "period").with_columns(count * pl.col("share"))
    ordered = others.select(cases.columns).sort(cases.columns)
    series, period, version, counts = (each.to_numpy() for each in pl.concat([dated, ordered]))
    return series, period, version, counts


def _versions(panel: Panel, starts: Ints, reported: Ints, on_last_days: bool) -> Ints:
    """From the first report on, since a system may have begun by loading its old cases."""
    # A mistyped year is no report: a list is exported within weeks of its last case.
    plausible = reported[reported <= starts[-1] + 120]
    latest = max(int(plausible.max(initial=0)), int(starts[-2]))
    if on_last_days:
        count = int(panel.calendar.holding(np.datetime64(latest, "D"))) + 1
        days = first_days(panel.calendar, count)[:0:-1][:_MOST_VERSIONS] - 1
    elif panel.calendar.period is Period.MONTH:
        day = np.datetime64(latest, "D")
        months = day.astype("datetime64[M]") - np.arange(_MOST_VERSIONS)
        into = day - months[0].astype("datetime64[D]")
        ends = (months + 1).astype("datetime64[D]") - 1
        days = np.minimum(months.astype("datetime64[D]") + into, ends).astype(np.int64)
    else:
        days = latest - int(panel.calendar.period.days) * np.arange(_MOST_VERSIONS)
    return np.asarray(days[days >= np.clip(reported.min(initial=latest), starts[0], days[0])][::-1])


def _positions(edges: Ints, days: Ints, side: Literal["left", "right"]) -> Ints:
    """Like a search of the edges for each day, through a table of the few distinct days."""
    first = int(days.min())
    table = np.searchsorted(edges, np.arange(first, int(days.max()) + 1), side=side)
    return np.asarray(table.astype(np.int32)[days - first])
