"""Repairs that look at a value's neighbours. They run on the data up to an origin, never before.

Models learn from raw reports and are scored against them, so only what cannot be incidence is
changed. Habits of reporting, such as weekend zeros and weekly batches, are flagged and left.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats, Ints, at_periods, median_observed, previous_observed
from epivane.core.panel import Note, Panel
from epivane.core.periods import Period

EXCLUDED = "excluded"
"""The topic of a note that is dated by the last period of a range which the user left out."""
OPENING = "opening"
"""The topic of a note that is dated by a series' first running total, where a gap follows it."""

_HIGH_COUNT = 20
_REACH = 7
_SCHEMA = {
    "topic": pl.String,
    "location": pl.String,
    "target": pl.String,
    "date": pl.Date,
    "message": pl.String,
    "warning": pl.Boolean,
}
_FLAGS = {
    "gap": "Periods missing between reports: {}, the latest on this date.",
    "lag": "Periods missing since the last report: {}.",
    "weekly reports": "Weeks reported in one day: {}, the latest on this date. See --period week.",
    "days off": "Weeks with a regular day of no reports: {}, the latest after this date.",
    "spike": "Values far above their neighbours, left as reported: {}, the latest on this date.",
}

Cells = tuple[Ints, Ints]


@dataclass(frozen=True)
class Repair:
    """`find` gives the series and periods at fault, and `mend` puts them right.

    `message` has a place for the value that was reported; or, for a repair that is `routine`
    and so has one line for a series, for the number of times that it was made.
    """

    topic: str
    message: str
    find: Callable[[Panel], Cells]
    mend: Callable[[Panel, Cells], Panel]
    routine: bool = False


def repaired(panel: Panel) -> Panel:
    """The panel as every model sees it: no negative values, and gaps still missing."""
    if panel.is_repaired:
        return panel
    for repair in REPAIRS:
        if len((cells := repair.find(panel))[0]):
            panel = repair.mend(panel, cells)
    return replace(panel, is_repaired=True)


def spikes(values: Floats) -> Bools:
    """Values that tower over the seven periods on each side of them, in series by periods."""
    padded = np.pad(values, ((0, 0), (1, 1)), constant_values=np.nan)
    cells = _cells(values > _HIGH_COUNT + 3 * np.fmax(padded[:, :-2], padded[:, 2:]))
    around, peak = _near(values, cells, np.r_[-_REACH:0, 1 : _REACH + 1]), values[cells]
    flagged = np.zeros(values.shape, dtype=bool)
    flagged[cells] = (peak > 3 * np.fmax.reduce(around, axis=1)) & (
        peak > _HIGH_COUNT + 5 * median_observed(around)
    )
    return flagged


def cleaning_log(panel: Panel) -> pl.DataFrame:
    """How the panel was read and repaired: `topic, location, target, date, message, warning`.

    Each correction and late report has a line. Anything else has one for each series.
    """
    notes = [*panel.notes, *_partial_end(panel)]
    rows = [[getattr(note, column) for column in _SCHEMA] for note in notes]
    logs = [pl.DataFrame(rows, schema=pl.Schema(_SCHEMA), orient="row")]
    reported = panel
    for repair in REPAIRS:
        if len((cells := repair.find(panel))[0]):
            shown = _tallied(cells) if repair.routine else (cells, reported.values[cells])
            logs.append(_lines(panel, repair.topic, repair.message, *shown))
            panel = repair.mend(panel, cells)
    for topic, flagged in _flags(panel, reported.values).items():
        logs.append(_lines(panel, topic, _FLAGS[topic], *_tallied(_cells(flagged))))
    return pl.concat(logs)


def _cells(found: Bools) -> Cells:
    rows, periods = np.divmod(np.flatnonzero(found), found.shape[1])
    return rows, periods


def _tallied(cells: Cells) -> tuple[Cells, Ints]:
    """The latest cell of each series, and how many the series has."""
    series, counts = np.unique(cells[0], return_counts=True)
    return (series, cells[1][counts.cumsum() - 1]), counts


def _near(values: Floats, cells: Cells, offsets: Ints) -> Floats:
    """For each cell, the values at some distances from it; NaN beyond either end."""
    return at_periods(values, cells[0][:, None], cells[1][:, None] + offsets)


def _find_corrections(panel: Panel) -> Cells:
    return _cells(panel.values < 0)


def _absorb_corrections(panel: Panel, cells: Cells) -> Panel:
    """Scale the earlier counts down by each fall, which keeps both their total and their shape."""
    rows = np.unique(cells[0])
    opening = np.zeros(panel.n_series) if panel.opening is None else panel.opening.copy()
    counts = np.hstack([opening[rows, None], panel.values[rows]])
    totals = np.nancumsum(counts, axis=1)
    totals -= np.minimum.accumulate(np.minimum(totals, 0), axis=1)
    falls = (counts[:, 1:] < 0) & (totals[:, :-1] > 0)
    shares = np.divide(totals[:, 1:], totals[:, :-1], out=np.ones(falls.shape), where=falls)
    counts[:, :-1] *= np.cumprod(shares[:, ::-1], axis=1)[:, ::-1]
    values = panel.values.copy()
    opening[rows], values[rows] = counts[:, 0], counts[:, 1:]
    values[cells] = np.nan
    return replace(panel, values=values, opening=None if panel.opening is None else opening)


def _covered(panel: Panel, rows: Ints) -> Ints:
    """For each period of some series, how many periods a report made in it would cover."""
    values, keys = panel.values[rows], panel.keys
    positions: dict[object, int] = {keys[row]: at for at, row in enumerate(rows)}
    first, last = panel.calendar.start, panel.last_date
    for note in panel.notes:
        own = positions.get((note.location, note.target)) if note.topic == OPENING else None
        if (note.topic == EXCLUDED or own is not None) and note.date and first <= note.date <= last:
            values[slice(None) if own is None else own, panel.calendar.index(note.date)] = 0
    previous = np.pad(previous_observed(values)[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
    return np.asarray(np.where(previous < 0, 1, np.arange(panel.n_periods) - previous))


def _find_accrued(panel: Panel) -> Cells:
    if not panel.accrues:
        return np.empty(0, dtype=int), np.empty(0, dtype=int)
    rows = np.flatnonzero(
        (np.isnan(panel.values[:, :-1]) & (panel.values[:, 1:] >= 0))[:, 1:].any(1)
    )
    found, periods = _cells((_covered(panel, rows) > 1) & (panel.values[rows] >= 0))
    return rows[found], periods


def _spread_accrued(panel: Panel, cells: Cells) -> Panel:
    rows, positions = np.unique(cells[0], return_inverse=True)
    lengths = _covered(panel, rows)[positions, cells[1]]
    back = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    values = panel.values.copy()
    filled = np.repeat(cells[0], lengths), np.repeat(cells[1], lengths) - back
    values[filled] = np.repeat(panel.values[cells] / lengths, lengths)
    return panel.with_values(values)


def _find_late_reports(panel: Panel) -> Cells:
    """A zero between high counts, unless the series has such zeros regularly."""
    values = panel.values
    rows, periods = _cells((values[:, 1:] == 0) & (values[:, :-1] >= _HIGH_COUNT / 2))
    cells = rows, periods + 1
    before, after = _near(values, cells, np.arange(-3, 0)), _near(values, cells, np.array([1]))
    is_high = (median_observed(before) >= _HIGH_COUNT) & ~(after[:, 0] < _HIGH_COUNT / 2)
    is_daily = panel.calendar.period is Period.DAY
    others = np.r_[-14, -_REACH:0, 1 : _REACH + 1] if is_daily else np.arange(-13, 0)
    late = is_high & ~(_near(values, cells, others) == 0).any(1)
    return cells[0][late], cells[1][late]


def _settle_late_reports(panel: Panel, cells: Cells) -> Panel:
    """If the next report caught up, the two periods share it; otherwise the zero is unknown."""
    usual = median_observed(_near(panel.values, cells, np.arange(-3, 0)))
    following = _near(panel.values, cells, np.array([1]))[:, 0]
    caught_up = following > 1.5 * usual
    values = panel.values.copy()
    values[cells] = np.where(caught_up, following / 2, np.nan)
    values[cells[0][caught_up], cells[1][caught_up] + 1] /= 2
    return panel.with_values(values)


# Gaps are filled first, since a correction leaves a gap that the next report does not cover.
REPAIRS = (
    Repair(
        "gap",
        "Rises of the total spread evenly over the gaps before them: {}, the latest on this date.",
        _find_accrued,
        _spread_accrued,
        routine=True,
    ),
    Repair(
        "correction",
        "A correction of {} was taken from earlier periods in proportion.",
        _find_corrections,
        _absorb_corrections,
    ),
    Repair(
        "late report",
        "A lone {} amid high counts is a late report: missing, or half the next if that caught up.",
        _find_late_reports,
        _settle_late_reports,
    ),
)


def _flags(panel: Panel, raw: Floats) -> dict[str, Bools]:
    values = panel.values
    reported = ~(np.isnan(values) & np.isnan(raw))
    begun = np.logical_or.accumulate(reported, axis=1)
    ongoing = np.logical_or.accumulate(reported[:, ::-1], axis=1)[:, ::-1]
    batched, rests = np.zeros((2, *values.shape), dtype=bool)
    if panel.calendar.period is Period.DAY:
        cells = _cells((values[:, :-1] >= _HIGH_COUNT) & ~(values[:, 1:] > 0))
        is_habit = (_near(values, cells, np.array([-7, -14])) > 0).all(1)
        is_habit &= ~(_near(values, cells, np.array([-6, -13])) > 0).any(1)
        is_weekly = (_near(values, cells, np.arange(-13, 1)) > 0).sum(1) <= 2
        batched[cells], rests[cells] = is_habit & is_weekly, is_habit & ~is_weekly
    return {
        "gap": begun & ongoing & ~reported,
        "lag": begun & ~ongoing,
        "weekly reports": batched,
        "days off": rests & (rests.sum(1, keepdims=True) > 2),
        "spike": spikes(values) & ~batched,
    }


def _partial_end(panel: Panel) -> Iterator[Note]:
    """A sudden fall at the end, summed over places, is mostly reports yet to come.

    It may be a run of zeros, where a form has formulas for the rest of the year.
    """
    values, period = panel.cube[:, 0], panel.calendar.period
    count = max(int((values[:, ::-1] > 0).any(0).argmax()), 1)
    recent = values[:, : panel.n_periods - count + 1][:, -8:]
    totals = recent[~np.isnan(recent).any(1)].sum(0)
    if len(totals) < 4:
        return
    usual = totals[:-1].min() if period is Period.DAY else totals[-4:-1].min()
    if usual >= _HIGH_COUNT and totals[-1] < 0.5 * usual:
        subject = f"{period} has" if count == 1 else f"{count:,} {period}s have"
        message = (
            f"The last {subject} {totals[-1]:,.0f}, after at least {usual:,.0f} a {period}, so "
            f"reports may still be coming in. To stop before the fall, add --incomplete {count}."
        )
        yield Note(
            "partial", message, target=panel.targets[0].name, date=panel.last_date, warning=True
        )


def _lines(
    panel: Panel, topic: str, message: str, cells: Cells, numbers: Floats | Ints
) -> pl.DataFrame:
    figure = pl.Series(numbers, dtype=pl.Float64).round(2).cast(pl.String).str.strip_suffix(".0")
    lines = pl.DataFrame(
        {**panel.key_columns(cells[0]), "date": panel.dates[cells[1]], "figure": figure}
    )
    described = lines.with_columns(
        topic=pl.lit(topic), message=pl.format(message, "figure"), warning=False
    )
    return described.select(list(_SCHEMA)).cast(pl.Schema(_SCHEMA))
