"""Rows with an `as_of` date become the latest values and the revisions that led to them."""

from collections.abc import Callable

import numpy as np

from epivane.core.arrays import Bools, Dates, Floats, Ints
from epivane.core.panel import Panel
from epivane.core.revisions import Revisions
from epivane.reading.formats.table import rows_by_code


def revisions_of(
    series: Ints, periods: Ints, as_of: Dates, values: Floats, shape: tuple[int, int]
) -> tuple[Floats, Revisions]:
    """A version may repeat every cell or list only those that changed: the result is the same."""
    versions = rows_by_code(as_of.astype(np.int64))
    latest = np.full(shape[0] * shape[1], np.nan)
    cells = series.astype(np.int64) * shape[1] + periods
    changed, previous = [], []
    for rows in versions:
        old, new = latest[cells[rows]], values[rows]
        differs = _differs(old, new) & (rows is not versions[0])
        changed.append(rows[differs])
        previous.append(old[differs])
        latest[cells[rows]] = new
    entries = np.concatenate(changed)
    reaches = [periods[rows][~np.isnan(values[rows])].max(initial=-1) for rows in versions]
    revisions = Revisions(
        versions=as_of[[rows[0] for rows in versions]],
        reaches=np.maximum.accumulate(reaches),
        series=series[entries],
        period=periods[entries],
        replaced_on=as_of[entries],
        previous=np.concatenate(previous),
    )
    return latest.reshape(shape), revisions


def transformed(
    panel: Panel, change: Callable[[Floats], Floats]
) -> tuple[Floats, Revisions | None]:
    """Apply a change, such as a sum over places or periods, to every version of the values."""
    if panel.revisions is None:
        return change(panel.values), None
    entries, before = [], None
    for version in panel.revisions.versions:
        values = change(panel.revisions.undo(panel.values, version.item()))
        differs = ~np.isnan(values) if before is None else _differs(before, values)
        differs[0, 0] = True  # A version that changes nothing is still a version.
        series, periods = np.nonzero(differs)
        entries.append((series, periods, np.full(len(series), version), values[differs]))
        before = values
    series, periods, as_of, changed = map(np.concatenate, zip(*entries, strict=True))
    return revisions_of(series, periods, as_of, changed, (len(values), values.shape[1]))


def _differs(old: Floats, new: Floats) -> Bools:
    return np.asarray((old != new) & ~(np.isnan(old) & np.isnan(new)))
