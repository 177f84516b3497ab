"""The dates on which a list's cases were reported become versions of its counts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.revisions import Revisions
from epivane.reading.columns.records import Arrivals
from epivane.reading.periods.cadence import first_days

_MOST_VERSIONS = 400


def with_reports(panel: Panel, late: Sequence[Arrivals]) -> Panel:
    """`late` has series in place of places.

    Each version is as far into its period as the latest, so that an export on a Wednesday is
    compared with earlier Wednesdays. Reports before the earliest version are part of it.
    """
    if not late:
        return panel
    series, days, reported, counts = (np.concatenate(part) for part in zip(*late, strict=True))
    starts = first_days(panel.calendar, panel.n_periods).astype(np.int32)
    versions = _versions(panel, starts, reported)
    version = _positions(versions, reported, "left")
    period = _positions(starts, days, "right") - 1
    opens = np.searchsorted(versions, starts[:-1])
    is_late = (period >= 0) & (period < panel.n_periods) & (version < len(versions))
    is_late &= version > opens[period.clip(0, panel.n_periods - 1)]
    cells = series[is_late].astype(np.int64) * panel.n_periods + period[is_late]
    keys, entry = np.unique(cells * len(versions) + version[is_late], return_inverse=True)
    cells, version = np.divmod(keys, len(versions))
    # What a cell held before a version is its last value, less all that came in from then on.
    to_come = np.append(np.bincount(entry, counts[is_late])[::-1].cumsum()[::-1], 0)
    previous = panel.values.ravel()[cells] - (
        to_come[:-1] - to_come[np.searchsorted(cells, cells, "right")]
    )
    new = np.flatnonzero(opens > 0)
    begun = (np.arange(panel.n_series)[:, None] * panel.n_periods + new).ravel()
    cells = np.concatenate([begun, cells])
    version = np.concatenate([np.tile(opens[new], panel.n_series), version]).astype(np.int16)
    order = np.argsort(version, kind="stable")
    dates = versions.astype("datetime64[D]")
    revisions = Revisions(
        versions=dates,
        reaches=np.searchsorted(starts[:-1], versions, side="right") - 1,
        series=cells[order] // panel.n_periods,
        period=cells[order] % panel.n_periods,
        replaced_on=dates[version[order]],
        previous=np.concatenate([np.full(len(begun), np.nan), previous])[order],
    )
    return replace(panel, revisions=revisions)


def _versions(panel: Panel, starts: Ints, reported: Ints) -> Ints:
    # A mistyped year is no report: a list is exported within weeks of its last case.
    plausible = reported[reported <= starts[-1] + 120]
    latest = max(int(plausible.max(initial=0)), int(starts[-2]))
    if panel.calendar.period is Period.MONTH:
        day = np.datetime64(latest, "D")
        months = day.astype("datetime64[M]") - np.arange(_MOST_VERSIONS)
        into = day - months[0].astype("datetime64[D]")
        ends = (months + 1).astype("datetime64[D]") - 1
        days = np.minimum(months.astype("datetime64[D]") + into, ends).astype(np.int64)
    else:
        days = latest - int(panel.calendar.period.days) * np.arange(_MOST_VERSIONS)
    return np.asarray(days[days >= starts[0]][::-1])


def _positions(edges: Ints, days: Ints, side: Literal["left", "right"]) -> Ints:
    """Like a search of the edges for each day, through a table of the few distinct days."""
    first = int(days.min())
    table = np.searchsorted(edges, np.arange(first, int(days.max()) + 1), side=side)
    return np.asarray(table.astype(np.int32)[days - first])
