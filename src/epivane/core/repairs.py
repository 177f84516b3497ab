"""Repairs that look at a value's neighbours. They run on the data up to an origin, never before.

Models learn from raw reports and are scored against them, so only what cannot be incidence is
changed. Habits of reporting, such as weekend zeros and weekly batches, are flagged and left.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from epivane.core.arrays import (
    Bools,
    Floats,
    Ints,
    at_periods,
    blocks,
    median_observed,
    previous_observed,
)
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period

HIGH_COUNT = 20
_REACH = 7

Cells = tuple[Ints, Ints]


@dataclass(frozen=True)
class Repair:
    """`find` gives the series and periods at fault, and `mend` puts them right.

    `said` takes the value that was reported; or, for a repair that is `routine` and so has one
    line for a series, the number of times that it was made.
    """

    topic: str
    said: Callable[[float | str], Message]
    find: Callable[[Panel], Cells]
    mend: Callable[[Panel, Cells], Panel]
    routine: bool = False

    @property
    def message(self) -> str:
        """In English, with `{}` for the figure, to fill in for many lines at once."""
        return str(self.said("{}"))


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
    flagged = np.zeros(values.shape, dtype=bool)
    for rows in blocks(*values.shape):
        padded = np.pad(values[rows], ((0, 0), (1, 1)), constant_values=np.nan)
        flagged[rows] = values[rows] > HIGH_COUNT + 3 * np.fmax(padded[:, :-2], padded[:, 2:])
    cells = cells_of(flagged)
    around, peak = near(values, cells, np.r_[-_REACH:0, 1 : _REACH + 1]), values[cells]
    flagged[cells] = (peak > 3 * np.fmax.reduce(around, axis=1)) & (
        peak > HIGH_COUNT + 5 * median_observed(around)
    )
    return flagged


def cells_of(found: Bools) -> Cells:
    rows, periods = np.divmod(np.flatnonzero(found), found.shape[1])
    return rows, periods


def near(values: Floats, cells: Cells, offsets: Ints) -> Floats:
    """For each cell, the values at some distances from it; NaN beyond either end."""
    return at_periods(values, cells[0][:, None], cells[1][:, None] + offsets)


def _find_corrections(panel: Panel) -> Cells:
    return cells_of(panel.values < 0)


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
    values = panel.values[rows]
    # A report covers neither an excluded range, nor the time before its series' first total.
    ends = panel.calendar.indices(np.array([last for _, last in panel.excluded]))
    values[:, ends[(ends >= 0) & (ends < panel.n_periods)]] = 0
    if panel.opened_on is not None:
        values[panel.opened_on[rows, None] == panel.dates] = 0
    previous = np.pad(previous_observed(values)[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
    return np.asarray(np.where(previous < 0, 1, np.arange(panel.n_periods) - previous))


def _find_accrued(panel: Panel) -> Cells:
    if not panel.accrues:
        return np.empty(0, dtype=int), np.empty(0, dtype=int)
    rows = np.flatnonzero(
        (np.isnan(panel.values[:, :-1]) & (panel.values[:, 1:] >= 0))[:, 1:].any(1)
    )
    found, periods = cells_of((_covered(panel, rows) > 1) & (panel.values[rows] >= 0))
    return rows[found], periods


def _spread_accrued(panel: Panel, cells: Cells) -> Panel:
    rows, positions = np.unique(cells[0], return_inverse=True)
    lengths = _covered(panel, rows)[positions, cells[1]]
    back = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    values = panel.values.copy()
    filled = np.repeat(cells[0], lengths), np.repeat(cells[1], lengths) - back
    values[filled] = np.repeat(panel.values[cells] / lengths, lengths)
    return panel.with_values(values)


def _find_cut_off(panel: Panel) -> Cells:
    return cells_of(~np.isnan(panel.values[:, : panel.n_cut_off]))


def without_cut_off(panel: Panel, _: Cells | None = None) -> Panel:
    """With nothing known of the periods before a list's reports begin."""
    if not (count := panel.n_cut_off):
        return panel
    return panel.with_values(np.where(np.arange(panel.n_periods) < count, np.nan, panel.values))


def late_zeros(values: Floats, period: Period, looks_ahead: bool = True) -> Cells:
    """A zero between high counts, unless the series has such zeros regularly."""
    rows, periods = cells_of((values[:, 1:] == 0) & (values[:, :-1] >= HIGH_COUNT / 2))
    cells = rows, periods + 1
    before, after = near(values, cells, np.arange(-3, 0)), near(values, cells, np.array([1]))
    is_high = (median_observed(before) >= HIGH_COUNT) & ~(after[:, 0] < HIGH_COUNT / 2)
    ahead = np.arange(1, _REACH * looks_ahead + 1)
    others = np.r_[-14, -_REACH:0, ahead] if period is Period.DAY else np.arange(-13, 0)
    late = is_high & ~(near(values, cells, others) == 0).any(1)
    return cells[0][late], cells[1][late]


def have_caught_up(values: Floats, zeros: Cells) -> Bools:
    usual = median_observed(near(values, zeros, np.arange(-3, 0)))
    return np.asarray(near(values, zeros, np.array([1]))[:, 0] > 1.5 * usual)


def _settle_late_reports(panel: Panel, cells: Cells) -> Panel:
    """If the next report caught up, the two periods share it; otherwise the zero is unknown."""
    following = near(panel.values, cells, np.array([1]))[:, 0]
    caught_up = have_caught_up(panel.values, cells)
    values = panel.values.copy()
    values[cells] = np.where(caught_up, following / 2, np.nan)
    values[cells[0][caught_up], cells[1][caught_up] + 1] /= 2
    return panel.with_values(values)


# Gaps are filled first, since a correction leaves a gap that the next report does not cover.
REPAIRS = (
    Repair(
        "cut off",
        lambda count: Message(
            "repair.cut_off",
            "Periods from before the list's first report, which have only their late cases and "
            "are not learned from: {count}, the latest on this date.",
            count=count,
        ),
        _find_cut_off,
        without_cut_off,
        routine=True,
    ),
    Repair(
        "gap",
        lambda count: Message(
            "repair.gap",
            "Rises of the total spread evenly over the gaps before them: {count}, the latest on "
            "this date.",
            count=count,
        ),
        _find_accrued,
        _spread_accrued,
        routine=True,
    ),
    Repair(
        "correction",
        lambda value: Message(
            "repair.correction",
            "A correction of {value} was taken from earlier periods in proportion.",
            value=value,
        ),
        _find_corrections,
        _absorb_corrections,
    ),
    Repair(
        "late report",
        lambda value: Message(
            "repair.late_report",
            "A lone {value} amid high counts is a late report: missing, or half the next if that "
            "caught up.",
            value=value,
        ),
        lambda panel: late_zeros(panel.values, panel.calendar.period),
        _settle_late_reports,
    ),
)
