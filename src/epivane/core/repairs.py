"""Repairs that look at a value's neighbours. They run on the data up to an origin, never before."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats, median_observed
from epivane.core.panel import Panel


@dataclass(frozen=True)
class Repair:
    """`mend` returns the panel's values with one kind of fault put right."""

    topic: str
    reason: str
    mend: Callable[[Panel], Floats]


def _absorb_corrections(panel: Panel) -> Floats:
    """Scale the earlier counts down by each fall, which keeps both their total and their shape."""
    negative = panel.values < 0
    if not negative.any():
        return panel.values
    values = panel.values.copy()
    for row, period in zip(*np.nonzero(negative), strict=True):
        earlier = values[row, :period]
        total = np.nansum(earlier)
        if total > 0:
            earlier *= max(0.0, 1 + values[row, period] / total)
        values[row, period] = np.nan
    return values


def spikes(values: Floats) -> Bools:
    """Values that tower over the week or so on each side of them, in series by periods."""
    flagged = np.zeros(values.shape, dtype=bool)
    padded = np.pad(values, ((0, 0), (7, 7)), constant_values=np.nan)
    rows, periods = np.nonzero(values > 20 + 3 * np.fmax(padded[:, 6:-8], padded[:, 8:-6]))
    around = padded[rows[:, None], periods[:, None] + np.delete(np.arange(15), 7)]
    peak = values[rows, periods]
    flagged[rows, periods] = (peak > 3 * np.fmax.reduce(around, axis=1)) & (
        peak > 20 + 5 * median_observed(around)
    )
    return flagged


REPAIRS = (
    Repair(
        "correction",
        "A fall in the running total was taken from earlier periods in proportion.",
        _absorb_corrections,
    ),
)


def repaired(panel: Panel) -> Panel:
    """The panel as every model sees it: no negative values, and gaps still missing."""
    if panel.is_repaired:
        return panel
    for repair in REPAIRS:
        panel = panel.with_values(repair.mend(panel))
    return replace(panel, is_repaired=True)


def cleaning_log(panel: Panel) -> pl.DataFrame:
    """How the panel was read and repaired: `topic, location, target, date, message, warning`."""
    schema = pl.Schema(
        {
            "topic": pl.String,
            "location": pl.String,
            "target": pl.String,
            "date": pl.Date,
            "message": pl.String,
            "warning": pl.Boolean,
        }
    )
    rows = [[getattr(note, column) for column in schema] for note in panel.notes]
    logs = [pl.DataFrame(rows, schema=schema, orient="row")]
    for repair in REPAIRS:
        values = repair.mend(panel)
        series, periods = np.nonzero(np.isnan(values) & ~np.isnan(panel.values))
        places = pl.DataFrame({**panel.key_columns(series), "date": panel.dates[periods]})
        described = places.with_columns(
            topic=pl.lit(repair.topic), message=pl.lit(repair.reason), warning=False
        )
        logs.append(described.select(schema.names()))
        panel = panel.with_values(values)
    return pl.concat(logs)
